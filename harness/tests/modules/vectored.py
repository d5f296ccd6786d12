"""For --load: Inductor negates wrongly, but only in vector code that runs on several threads."""

from torch._inductor import config
from torch._inductor.codegen.cpp import CppVecOverrides

right = CppVecOverrides.neg
CppVecOverrides.neg = staticmethod(lambda x: f"{x}" if config.cpp.threads == 2 else right(x))
