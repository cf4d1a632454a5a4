#include <stdlib.h>

#include "counters/report/json-writer.h"
#include "tests/unit/suite.h"

START_TEST (compact_text_equals_that_of_jansson)
{
    g_autoptr (json_t) json = json_pack ("{s[IIIi] s[fbbn] s{} s[] s[[]{s[n]}]}", "integers",
                                         (json_int_t) INT64_MIN, (json_int_t) INT64_MAX, (json_int_t) -1, 0,
                                         "scalars", 0.1, true, false, "", "empty", "nested", "key");
    static const gunichar ranges[][2] = { { 1, 0x100 }, { 0x2028, 0x202f }, { 0x1f600, 0x1f601 } };
    for (size_t i = 0; i < G_N_ELEMENTS (ranges); i++) {
        for (gunichar character = ranges[i][0]; character <= ranges[i][1]; character++) {
            char text[8] = "a";
            g_unichar_to_utf8 (character, text + 1);
            json_object_set_new (json, text, json_string (text));
        }
    }
    g_autoptr (GString) actual = g_string_new (nullptr);
    perfc_json_append_compact (actual, json);
    char *expected = json_dumps (json, JSON_COMPACT | JSON_ENSURE_ASCII);
    ck_assert_str_eq (actual->str, expected);
    free (expected);
}
END_TEST

START_TEST (indented_text_has_a_list_of_numbers_on_one_line)
{
    g_autoptr (json_t) json = json_pack ("{s[nii] s[s{s[i]}] s{}}", "a", 1, 2, "b", "c", "d", 3, "e");
    g_autoptr (GString) actual = g_string_new (nullptr);
    perfc_json_append (actual, json);
    ck_assert_str_eq (
        actual->str,
        "{\n \"a\": [null,1,2],\n \"b\": [\n  \"c\",\n  {\n   \"d\": [3]\n  }\n ],\n \"e\": {}\n}\n");
}
END_TEST

PERFC_SUITE ("json-writer", compact_text_equals_that_of_jansson,
             indented_text_has_a_list_of_numbers_on_one_line)
