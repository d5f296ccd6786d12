/* Writes a demonstration as a script: `f` makes the calls, `run` makes the inputs and looks at what
 * came of them, and each way prints one answer. */
#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "oracles/lanes/respelling.h"
#include "reports/repro/python.h"
#include "reports/repro/short_ways.h"

#include <inttypes.h>
#include <string.h>

#define INDENT "    "

enum { SHOWN_ELEMENTS = 6 };

typedef struct {
    const oc_demo *demo;
    oc_public_case own, other; /* `other.c` may be NULL */
    GPtrArray *lines;          /* an empty one may be dropped */
} script;

static void add(script *s, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add(script *s, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_ptr_array_add(s->lines, g_strdup_vprintf(format, values));
    va_end(values);
}

static void add_gap(script *s)
{
    g_ptr_array_add(s->lines, g_strdup(""));
}

static bool compiles(const oc_demo *demo)
{
    return demo->way == OC_WAY_COMPILED || demo->way == OC_WAY_CALLED_AGAIN ||
           demo->way == OC_WAY_NEVER_RECOMPILED;
}

/* The symbols that are arguments beside the inputs: numbers, and every unbacked one. */
static GArray *list_numbers(const oc_case *c)
{
    return oc_case_has_symbols(c, 'u') ? oc_case_symbols(c) : oc_python_ints(c);
}

static char *list_parameters(const oc_public_case *of)
{
    g_autoptr(GArray) numbers = list_numbers(of->c);
    GString *names = g_string_new(NULL);
    for (guint place = 0; place < of->used->len; place++)
        g_string_append_printf(names, "%sx%u", place ? ", " : "", place);
    for (guint i = 0; i < numbers->len; i++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                               g_array_index(numbers, oc_binding, i).name);
    return g_string_free(names, false);
}

static bool is_size(const oc_case *c, const char *symbol)
{
    g_autoptr(GArray) ints = oc_python_ints(c);
    for (guint i = 0; i < ints->len; i++)
        if (g_array_index(ints, oc_binding, i).name == symbol)
            return false;
    return true;
}

/* Users get an unbacked size from a mask, and an unbacked number from item(). */
static void add_unbacked(script *s, const oc_public_case *of)
{
    g_autoptr(GArray) symbols = oc_case_symbols(of->c);
    for (guint i = 0; i < symbols->len; i++) {
        const char *name = g_array_index(symbols, oc_binding, i).name;
        if (*name == 'u')
            add(s, INDENT "%s = %s.%s", name, name,
                is_size(of->c, name) ? "nonzero()[:, 0]" : "item()");
    }
    for (guint place = 0; place < of->used->len; place++) {
        const oc_tensor *input = oc_public_input(of, place);
        for (int d = 0; d < input->layout.rank; d++)
            if (input->symbol[d] < 0)
                add(s, INDENT "x%u = x%u.index_select(%d, %s)", place, place, d,
                    oc_symbol_name(input->symbol[d]));
    }
}

static bool add_function(script *s, const char *name, const oc_public_case *of)
{
    static const char *const consumers[OC_CONSUMER_COUNT] = {"", ".view(-1)", " + 1"};
    g_autoptr(GPtrArray) statements = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *result = oc_public_calls(of, statements), *parameters = list_parameters(of);
    add(s, "def %s(%s):", name, parameters);
    add_unbacked(s, of);
    for (guint i = 0; i < statements->len; i++)
        add(s, INDENT "%s", (char *)statements->pdata[i]);
    add(s, INDENT "return %s%s%s", result ? result : "", s->demo->pick,
        consumers[s->demo->consumer]);
    add_gap(s);
    return result != NULL;
}

static void add_numbers(script *s, const oc_public_case *of, const char *indent)
{
    g_autoptr(GArray) numbers = list_numbers(of->c);
    for (guint i = 0; i < numbers->len; i++) {
        oc_binding number = g_array_index(numbers, oc_binding, i);
        const char *maker = *number.name != 'u'           ? NULL
                            : is_size(of->c, number.name) ? "torch.ones("
                                                          : "torch.tensor(";
        add(s, "%s%s = %s%" PRId64 "%s", indent, number.name, maker ? maker : "", number.value,
            maker ? ")" : "");
    }
}

static void add_inputs(script *s, const oc_public_case *of, const char *indent)
{
    const oc_demo *demo = s->demo;
    g_autoptr(GArray) numbers = list_numbers(of->c);
    for (guint place = 0; place < of->used->len; place++) {
        const oc_tensor *input = oc_public_input(of, place);
        g_autofree char *made = oc_public_tensor(of, place);
        bool is_changed =
            demo->way == OC_WAY_RESPELLED && oc_way_changes(demo->respelling, of, (int)place);
        add(s, "%sx%u = %s%s%s%s", indent, place, is_changed ? "change(" : "", made,
            is_changed ? ")" : "",
            input->grad && demo->way != OC_WAY_DERIVED ? ".requires_grad_()" : "");
        for (int d = 0; compiles(demo) && numbers->len == 0 && d < input->layout.rank; d++)
            if (input->symbol[d] > 0)
                add(s, "%storch._dynamo.maybe_mark_dynamic(x%u, %d)", indent, place, d);
    }
    add_numbers(s, of, indent);
}

static void add_backward(script *s, const oc_public_case *of)
{
    const char *respelling = s->demo->way == OC_WAY_RESPELLED ? s->demo->respelling : NULL;
    bool is_changed = oc_way_changes(respelling, of, OC_WHOLE);
    g_autofree char *weights =
        g_strdup_printf(is_changed ? "change(%s)" : "%s",
                        is_changed && strstr(respelling, "expanded")
                            ? "torch.ones_like(y)"
                            : "torch.arange(1, y.numel() + 1).view(y.shape).to(y)");
    if (!s->demo->returns_several) {
        add(s, INDENT "y.backward(%s)", weights);
        return;
    }
    add(s, INDENT "ys = [y for y in y if y is not None and y.requires_grad]");
    add(s, INDENT "torch.autograd.backward(ys, [%s for y in ys])", weights);
}

static char *spell_everything(const oc_demo *demo, const oc_public_case *of)
{
    GString *text = g_string_new("{\"inputs\": [");
    for (guint place = 0; place < of->used->len; place++)
        g_string_append_printf(text, "x%u, ", place);
    g_string_append(text, "], \"returned\": y, \"gradients\": [");
    for (guint place = 0; demo->has_backward && place < of->used->len; place++)
        if (oc_public_input(of, place)->grad)
            g_string_append_printf(text,
                                   "x%u.grad if x%u.grad is not None else torch.zeros_like(x%u), ",
                                   place, place, place);
    return g_string_free(g_string_append(text, "]}"), false);
}

/* What the script prints, in terms of the result `y` and the inputs. */
static char *spell_answer(const oc_demo *demo, const oc_public_case *of)
{
    if (demo->showing == OC_SHOW_EVERYTHING)
        return spell_everything(demo, of);
    g_autofree char *shown =
        demo->role == OC_ROLE_OUTPUT
            ? g_strconcat("y", demo->path, NULL)
            : g_strdup_printf("x%d%s", demo->input, demo->role == OC_ROLE_GRADIENT ? ".grad" : "");
    bool has_history = false;
    for (guint place = 0; place < of->used->len; place++)
        has_history |= oc_public_input(of, place)->grad && demo->role != OC_ROLE_GRADIENT;
    switch (demo->showing) {
    case OC_SHOW_VALUES:
        return demo->first_element == OC_WHOLE
                   ? g_strconcat(shown, has_history ? ".detach()" : "", NULL)
                   : g_strdup_printf("%s.flatten()[%d:%d].tolist()", shown, demo->first_element,
                                     demo->first_element + SHOWN_ELEMENTS);
    case OC_SHOW_SIZE:
        return g_strconcat(shown, ".shape", NULL);
    case OC_SHOW_DTYPE:
        return g_strconcat(shown, ".dtype", NULL);
    case OC_SHOW_LENGTH:
        return g_strdup(
            "[type(item).__name__ for item in (y if isinstance(y, (tuple, list)) else [y])]");
    case OC_SHOW_SHARING:
        return g_strdup_printf("{\"shares memory with x%d\": %s.untyped_storage().data_ptr() == "
                               "x%d.untyped_storage().data_ptr()}",
                               demo->input, shown, demo->input);
    default:
        return g_steal_pointer(&shown);
    }
}

static void add_runner(script *s, const char *name, const oc_public_case *of)
{
    const oc_demo *demo = s->demo;
    bool changes = demo->way == OC_WAY_RESPELLED && oc_way_change(demo->respelling);
    g_autofree char *parameters = list_parameters(of), *answer = spell_answer(demo, of);
    add(s, "def %s(f%s):", name, changes ? ", change=lambda x: x" : "");
    add_inputs(s, of, INDENT);
    if (!demo->has_backward && *answer == 'y') {
        add(s, INDENT "return f(%s)%s", parameters, answer + 1);
    } else {
        bool uses_result = demo->has_backward || *answer != 'x';
        add(s, INDENT "%sf(%s)", uses_result ? "y = " : "", parameters);
        if (demo->has_backward)
            add_backward(s, of);
        add(s, INDENT "return %s", answer);
    }
    add_gap(s);
}

char *oc_demo_label(const oc_demo *demo, oc_ways way)
{
    static const char *const labels[OC_WAY_COUNT][2] = {
        [OC_WAY_NONE] = {"eager", "eager"},
        [OC_WAY_COMPILED] = {"eager", "compiled"},
        [OC_WAY_EXPORTED] = {"eager", "exported"},
        [OC_WAY_CALLED_AGAIN] = {"eager", "compiled, second call"},
        [OC_WAY_NEVER_RECOMPILED] = {"eager", "compiled, second size"},
        [OC_WAY_RESPELLED] = {"as written"},
        [OC_WAY_DERIVED] = {"by finite differences"},
        [OC_WAY_OTHER_CASE] = {"as written", "in the other form"},
        [OC_WAY_FILLED_MEMORY] = {"eager", "with new memory filled"},
    };
    if (demo->other_device)
        return g_strdup(way == OC_FIRST_WAY ? demo->device : demo->other_device);
    const char *label = labels[demo->way][way == OC_SECOND_WAY];
    return label ? g_strdup(label) : oc_respelling_in_words(demo->respelling);
}

static void add_print(script *s, oc_ways way, const char *answer)
{
    g_autofree char *label = oc_demo_label(s->demo, way),
                    *word = g_strconcat(label ? label : "", ":", NULL),
                    *quoted = oc_python_text(word);
    add(s, "print(%s, %s)", quoted, answer);
}

static void add_compiled(script *s)
{
    g_autoptr(GArray) numbers = list_numbers(s->own.c);
    g_autofree char *backend = oc_way_backend(s->demo),
                    *compiled = g_strconcat("torch.compile(f", backend,
                                            numbers->len ? ", dynamic=True)" : ")", NULL);
    if (s->demo->way == OC_WAY_COMPILED) {
        g_autofree char *answer = g_strdup_printf("run(%s)", compiled);
        add_print(s, OC_SECOND_WAY, answer);
        return;
    }
    add(s, "compiled = %s", compiled);
    add(s, "run(compiled)");
    if (s->demo->way == OC_WAY_NEVER_RECOMPILED)
        add(s, "torch._dynamo.config.error_on_recompile = True");
    add_print(s, OC_SECOND_WAY, "run_other(compiled)");
}

static void add_exported(script *s)
{
    const oc_lane *lane = oc_lane_find(s->demo->lane);
    g_autoptr(GArray) numbers = list_numbers(s->own.c);
    g_autofree char *shapes = lane && numbers->len == 0 ? oc_way_dynamic_shapes(&s->own) : NULL,
                    *program =
                        g_strdup_printf("torch.export.export(model, x%s)", shapes ? shapes : "");
    add(s, "model = type(\"Model\", (torch.nn.Module,), {\"forward\": staticmethod(f)})()");
    if (!lane) {
        add_print(
            s, OC_SECOND_WAY,
            "run(lambda *x: torch.export.export(model, x).run_decompositions().module()(*x))");
        return;
    }
    add(s, "def exported(*x):");
    if (oc_lane_has(lane, OC_LANE_BUILDS_KERNELS)) {
        add(s, INDENT "package = torch._inductor.aoti_compile_and_package(%s)", program);
        add(s, INDENT "return torch._inductor.aoti_load_package(package)(*x)");
    } else {
        add(s, INDENT "import io; torch.export.save(%s, file := io.BytesIO())", program);
        add(s, INDENT "return torch.export.load(io.BytesIO(file.getvalue()))"
                      ".run_decompositions().module()(*x)");
    }
    add_print(s, OC_SECOND_WAY, "run(exported)");
}

static bool add_respelled(script *s)
{
    const char *respelling = s->demo->respelling, *change = oc_way_change(respelling);
    g_autofree char *wrapped = oc_way_wrap(s->demo, &s->own),
                    *parameters = list_parameters(&s->own);
    g_autofree char *answer = change    ? g_strdup_printf("run(f, lambda x: %s)", change)
                              : wrapped ? g_strdup_printf("run(lambda %s: %s)", parameters, wrapped)
                                        : g_strdup("run(f)");
    add_print(s, OC_SECOND_WAY, answer);
    return change || wrapped || oc_way_switch(s->demo, OC_SECOND_WAY);
}

static bool add_way(script *s, oc_ways way)
{
    const oc_demo *demo = s->demo;
    const char *switched = oc_way_switch(demo, way);
    if (switched)
        add(s, "%s", switched);
    if (way == OC_FIRST_WAY) {
        add_print(s, way, compiles(demo) && s->other.c ? "run_other(f)" : "run(f)");
    } else if (compiles(demo)) {
        add_compiled(s);
    } else if (demo->way == OC_WAY_EXPORTED) {
        add_exported(s);
    } else if (demo->way == OC_WAY_RESPELLED) {
        return add_respelled(s);
    } else if (demo->way == OC_WAY_OTHER_CASE) {
        add_print(s, way, demo->other_calls ? "run_other(g)" : "run_other(f)");
    } else if (demo->way == OC_WAY_FILLED_MEMORY) {
        add(s, "torch.use_deterministic_algorithms(True, warn_only=True)");
        add_print(s, way, "run(f)");
    }
    return true;
}

/* A weighted sum of the result, along a line through the inputs. The first direction keeps a matrix
 * Hermitian or triangular; the second also moves zeros. */
static bool add_derivative(script *s, oc_ways ways)
{
    static const char *const directions[OC_DIRECTION_COUNT] = {"sin", "cos"};
    const char *respelling = s->demo->respelling;
    const char *inner = oc_way_derivative(respelling, true),
               *outer = oc_way_derivative(respelling, false);
    if (!outer)
        return false;
    add_inputs(s, &s->own, "");
    g_autoptr(GString) moved = g_string_new(NULL);
    for (guint place = 0; place < s->own.used->len; place++) {
        g_string_append_printf(moved, "%sx%u", place ? ", " : "", place);
        if (oc_public_input(&s->own, place)->grad)
            g_string_append_printf(moved, " + t * x%u.%s()", place, directions[s->demo->direction]);
        else
            g_string_append(moved, ".clone()");
    }
    add(s, "def %s(t):", inner ? "loss" : "g");
    add(s, INDENT "y = f(%s).flatten()", moved->str);
    if (s->demo->is_complex)
        add(s, INDENT "y = y.real + 2 * y.imag");
    add(s, INDENT "return (y * torch.arange(1, len(y) + 1)).sum()");
    g_autoptr(GString) first = g_string_new(inner);
    g_string_replace(first, "(g", "(loss", 1);
    if (inner)
        add(s, "g = lambda t: %s", first->str);
    add(s, "t = torch.zeros((), dtype=torch.float64)");
    if (ways & OC_FIRST_WAY)
        add_print(s, OC_FIRST_WAY, "((g(t + 1e-6) - g(t - 1e-6)) / 2e-6).detach().float()");
    g_autofree char *derived = g_strconcat(outer, ".detach().float()", NULL);
    if (ways & OC_SECOND_WAY)
        add_print(s, OC_SECOND_WAY, derived);
    return true;
}

static void add_flags(script *s)
{
    const oc_lane *lane = oc_lane_find(s->demo->lane);
    if (!s->own.c->flags || !(lane ? oc_lane_has(lane, OC_LANE_BUILDS_KERNELS) : compiles(s->demo)))
        return;
    g_auto(GStrv) flags = oc_case_list_flags(s->own.c);
    add(s, "from torch._inductor import config");
    for (char **flag = flags; *flag; flag++)
        add(s, "config%s", strchr(*flag, '.'));
    /* Vector code needs the libraries that PyTorch links, and not every build shows it them. */
    if (strstr(s->own.c->flags, "vec_isa_ok=True"))
        add(s, "import ctypes; ctypes.CDLL(torch._C.__file__, ctypes.RTLD_GLOBAL)");
}

static bool add_body(script *s, oc_ways ways)
{
    const oc_demo *demo = s->demo;
    if (!add_function(s, "f", &s->own) || (demo->other_calls && !add_function(s, "g", &s->other)))
        return false;
    if (demo->way == OC_WAY_DERIVED)
        return add_derivative(s, ways);
    add_runner(s, "run", &s->own);
    if (s->other.c)
        add_runner(s, "run_other", &s->other);
    oc_ways first = oc_demo_is_reversed(demo) ? OC_SECOND_WAY : OC_FIRST_WAY;
    return (!(ways & first) || add_way(s, first)) &&
           (!(ways & ~first) || add_way(s, OC_BOTH_WAYS & ~first));
}

static bool may_join(const char *line, const char *next)
{
    return strspn(line, " ") == strspn(next, " ") && !g_str_has_suffix(next, ":") &&
           !g_str_has_suffix(line, ":") && *line != '#' && *next != '#';
}

/* Drops the empty lines, and then joins the shortest neighbours with a semicolon. */
static void fit(GPtrArray *lines)
{
    bool is_tight = lines->len > OC_MOST_SCRIPT_LINES;
    for (guint i = lines->len; is_tight && i-- > 0;)
        if (!*(char *)lines->pdata[i])
            g_ptr_array_remove_index(lines, i);
    while (lines->len > OC_MOST_SCRIPT_LINES) {
        char **line = (char **)lines->pdata, **best = NULL;
        for (char **at = line; at + 1 < line + lines->len; at++)
            if (may_join(at[0], at[1]) &&
                (!best || strlen(at[0]) + strlen(at[1]) < strlen(best[0]) + strlen(best[1])))
                best = at;
        if (!best)
            return;
        g_autofree char *earlier = *best;
        *best = g_strconcat(earlier, "; ", best[1] + strspn(best[1], " "), NULL);
        g_ptr_array_remove_index(lines, (guint)(best + 1 - line));
    }
}

char *oc_demo_script(const oc_demo *demo, oc_ways ways, const char *prelude)
{
    g_autoptr(oc_case) c = oc_case_parse(demo->case_text, NULL);
    g_autoptr(oc_case) other = demo->other_text ? oc_case_parse(demo->other_text, NULL) : NULL;
    if (!c || (!other && (demo->other_text || demo->other_calls)))
        return NULL;
    const json_t *other_calls = demo->other_calls ? demo->other_calls : demo->calls;
    g_autoptr(GArray) used = oc_demo_list_inputs(c, demo->calls),
                      other_used = other ? oc_demo_list_inputs(other, other_calls) : NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    script s = {
        demo,
        {c, demo->calls, demo->device, used},
        {other, other_calls, demo->other_device ? demo->other_device : demo->device, other_used},
        lines};
    g_auto(GStrv) before = g_strsplit(prelude ? prelude : "", "\n", -1);
    for (char **line = before; *line; line++)
        if (**line)
            add(&s, "%s", *line);
    add(&s, "import torch");
    add_flags(&s);
    add_gap(&s);
    if (!add_body(&s, ways))
        return NULL;
    fit(lines);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", (char *)lines->pdata[i]);
    return g_string_free(text, false);
}
