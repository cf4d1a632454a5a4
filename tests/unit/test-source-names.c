#include <string.h>

#include "mono-profiler/runtime/source-names.h"
#include "tests/unit/suite.h"

#define CLASS(...)                                                                                             \
    {                                                                                                          \
        "App",                                                                                                 \
        {                                                                                                      \
            __VA_ARGS__                                                                                        \
        }                                                                                                      \
    }

START_TEST (test_methods_read_as_their_source)
{
    static const struct {
        PerfcMetadataMethod method;
        const char *expected;
    } cases[] = {
        { { { "", { "Cart" } }, ".ctor", .parameters = "" }, "Cart..ctor()" },
        { { { "App", { "Map`2", "Node`1" }, { "K", "V", "T" } }, "Find", { "R" }, "Func`2<K, R>,Map`2/Entry&" },
          "App.Map<K,V>+Node<T>.Find<R>(Func<K,R>,Map+Entry&)" },
        { { CLASS ("Emitted`1"), "Run", .parameters = "" }, "App.Emitted`1.Run()" },
        { { CLASS ("A", "<Get>d__3"), "MoveNext", .parameters = "", true, "App.A.Get(int)" },
          "App.A.Get(int){async}" },
        { { CLASS ("A", "<Get>c__async0"), "MoveNext", .parameters = "", true }, "App.A.Get(...){async}" },
        { { { "App", { "A`1", "<All>d__1`1" }, { "T", "U" } }, "MoveNext", .parameters = "" },
          "App.A<T>.All<U>(...){iterator}" },
        { { CLASS ("A", "<All>d__1"), "<>m__Finally1", .parameters = "", false, "App.A.All()" },
          "App.A.All(){iterator}.Finally1()" },
        { { CLASS ("A", "<>c", "<<Main>b__0_1>d"), "MoveNext", .parameters = "", true },
          "App.A.Main.{lambda#1}(...){async}" },
        { { CLASS ("A", "<>c"), "<Main>b__3_12", .parameters = "int" }, "App.A.Main.{lambda#12}(int)" },
        { { CLASS ("A", "<>c__DisplayClass3_0"), "<.ctor>b__0", .parameters = "" },
          "App.A..ctor.{lambda#0}()" },
        { { CLASS ("A"), "<Main>m__1A", .parameters = "" }, "App.A.Main.{lambda#1A}()" },
        { { CLASS ("A", "<Get>c__async0", "<Get>c__AnonStorey2"), "<>m__1", .parameters = "" },
          "App.A.Get.{lambda#2.1}()" },
        { { CLASS ("A", "<Get>c__async0"), "<>m__0", .parameters = "", true, "App.A.Get()" },
          "App.A.Get.{lambda#0.0}()" },
        { { CLASS ("A"), "<Main>g__Add|0_0", .parameters = "int,A/<>c__DisplayClass0_0&" },
          "App.A.Main.Add(int)" },
        { { CLASS ("A"), "<<Main>$>g__Add|0_0", .parameters = "A/<>c__DisplayClass0_0&" },
          "App.A.<Main>$.Add()" },
        { { CLASS ("A", "<>c"), ".cctor", .parameters = "" }, "App.A+<>c..cctor()" },
        { { CLASS ("<Module>"), "<unclosed", .parameters = "" }, "App.<Module>.<unclosed()" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
        PerfcName name = perfc_format_method_name (&cases[i].method);
        ck_assert_str_eq (name.text, cases[i].expected);
    }
}
END_TEST

static char *
generate_name (GRand *random, GPtrArray *names)
{
    static const char *const pieces[] = { "<",   ">",   "<>",       "`", "2", "b__", "g__",
                                          "m__", "d__", "c__async", "|", ",", " ",   "/<>c__DisplayClass",
                                          "Name" };
    GString *name = g_string_new (nullptr);
    for (int count = g_rand_int_range (random, 0, g_rand_boolean (random) ? 6 : 200); count > 0; count--)
        g_string_append (name, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
    g_ptr_array_add (names, name->str);
    return g_string_free (name, FALSE);
}

/* An obfuscator can write any name. */
START_TEST (test_any_name_stays_in_bounds)
{
    g_autoptr (GRand) random = g_rand_new_with_seed (1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
        PerfcMetadataMethod method = {
            { "App", { generate_name (random, names), generate_name (random, names) }, { "T" } },
            generate_name (random, names),
            .parameters = generate_name (random, names)
        };
        PerfcName name = perfc_format_method_name (&method);
        ck_assert (strnlen (name.text, sizeof name.text) < sizeof name.text &&
                   g_str_has_prefix (name.text, "App."));
    }
}
END_TEST

PERFC_SUITE ("source-names", test_methods_read_as_their_source, test_any_name_stays_in_bounds)
