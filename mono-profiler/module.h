/* The entry point that Mono looks for. */
#pragma once

[[gnu::visibility ("default")]] void mono_profiler_init_perfc (const char *description);
