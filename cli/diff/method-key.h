/* Names that identify a method, type or field across builds. */
#pragma once

#include "counters/base/basics.h"

/* @name without the numbers that the compiler generated, which change when a lambda or member is added before
 * it. Takes the names of metadata ("<Total>b__3_0") and of source ("Total.{lambda#0}"). */
char *perfc_remove_generated_numbers (const char *name);

/* "Cart.Total" for "Cart.Total(int)". */
char *perfc_remove_parameters (const char *name);
