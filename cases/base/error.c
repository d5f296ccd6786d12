#include "cases/base/error.h"

GQuark oc_error_quark(void)
{
    return g_quark_from_static_string("opconform");
}

bool oc_fail(GError **error, oc_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(OC_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}
