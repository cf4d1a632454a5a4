/* The kernels spend their time in libc and the operating system, so that it depends little on how perfc was
 * compiled. Baselines hold their times: a kernel whose work changes needs a new name. */
#include "cli/gate/reference.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "cli/gate/statistics.h"

constexpr int RANDOM_NUMBER_COUNT = 1000 * 1000;
constexpr int FORMATTED_NUMBER_COUNT = 30 * 1000;
constexpr size_t MAPPED_BYTES = 8 << 20;
constexpr size_t PAGE_BYTES = 4096;

/* One chain of dependent multiplications: the clock rate. */
static bool
run_arithmetic_kernel (void)
{
    unsigned seed = 1;
    for (int i = 0; i < RANDOM_NUMBER_COUNT; i++)
        rand_r (&seed);
    return true;
}

/* Calls and unpredictable branches, as in a runtime and in most managed code. */
static bool
run_branch_kernel (void)
{
    unsigned seed = 1;
    char text[64];
    for (int i = 0; i < FORMATTED_NUMBER_COUNT; i++) {
        int number = rand_r (&seed);
        g_snprintf (text, sizeof text, "%d %x", number >> (number & 15), seed);
        seed += (unsigned) strtol (text, nullptr, 10);
    }
    return true;
}

/* Page faults and memory bandwidth, as in start-up and in a growing heap. */
static bool
run_memory_kernel (void)
{
    char *pages = mmap (nullptr, MAPPED_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    madvise (pages, MAPPED_BYTES, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < MAPPED_BYTES; offset += PAGE_BYTES)
        pages[offset] = 1;
    return munmap (pages, MAPPED_BYTES) == 0;
}

static const struct {
    const char *name;
    bool (*run) (void);
} kernels[] = {
    { "reference.arithmetic_ns", run_arithmetic_kernel },
    { "reference.branch_ns", run_branch_kernel },
    { "reference.memory_ns", run_memory_kernel },
};

void
perfc_reference_measure (PerfcRuns *runs)
{
    for (size_t i = 0; i < G_N_ELEMENTS (kernels); i++) {
        int64_t start_ns = perfc_clock_ns (CLOCK_THREAD_CPUTIME_ID);
        if (kernels[i].run ())
            perfc_runs_add_auxiliary_value (runs, kernels[i].name,
                                            perfc_clock_ns (CLOCK_THREAD_CPUTIME_ID) - start_ns);
    }
}

static int64_t
get_median_time (const PerfcRuns *runs, const char *kernel_name)
{
    const GArray *sample = perfc_runs_sample (runs, kernel_name);
    return sample ? perfc_sample_median (sample) : 0;
}

bool
perfc_reference_compare (const PerfcRuns *before, const PerfcRuns *after, PerfcSlowdown *slowdown)
{
    *slowdown = (PerfcSlowdown){ .minimum = INFINITY, .mean = 1 };
    size_t kernel_count = G_N_ELEMENTS (kernels);
    for (size_t i = 0; i < kernel_count; i++) {
        int64_t before_ns = get_median_time (before, kernels[i].name),
                after_ns = get_median_time (after, kernels[i].name);
        if (before_ns <= 0 || after_ns <= 0)
            return false;
        double ratio = (double) after_ns / (double) before_ns;
        slowdown->minimum = MIN (slowdown->minimum, ratio);
        slowdown->maximum = MAX (slowdown->maximum, ratio);
        slowdown->mean *= pow (ratio, 1 / (double) kernel_count);
    }
    return true;
}
