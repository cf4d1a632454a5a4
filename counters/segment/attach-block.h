/* What "perfc attach" and the module agree on. The command writes a request into the module's exported block
 * through /proc/PID/mem, makes a thread call the start function, and polls the block's state. */
#pragma once

#include <linux/limits.h>

#include "counters/base/basics.h"

#define PERFC_ATTACH_BLOCK_SYMBOL "perfc_attach_block"
#define PERFC_ATTACH_START_SYMBOL "perfc_attach_start"

typedef enum {
    PERFC_ATTACH_IDLE,
    PERFC_ATTACH_REQUESTED,
    PERFC_ATTACH_IN_PROGRESS,
    PERFC_ATTACH_SUCCEEDED,
    PERFC_ATTACH_FAILED,
} PerfcAttachState;

/* The command compares the symbol's size with its own, so a change to this layout must change the size. */
typedef struct {
    int state;
    uint64_t runtime_address;         /* any address in Mono's code */
    char segment_directory[PATH_MAX]; /* empty for the process's default */
    char description[PATH_MAX];       /* "perfc:OPTIONS" */
    char messages[2048];              /* the response: the lines that the module would have printed */
} PerfcAttachBlock;
