/* The stack store and the event ring, as they lie in their section of the segment.
 *
 * A generation holds symbols, a tree of frames, and a row for each stack with its total. Its arrays only grow,
 * each published by its count. When one is full, the writer compacts the generation into the other buffer. The
 * old one stays readable until the next compaction, for the events that refer to it. */
#pragma once

#include "counters/model/profiles.h"

constexpr int PERFC_STORE_SYMBOLS = 1 << 15;
constexpr int PERFC_STORE_TEXT = 1 << 21;
constexpr int PERFC_STORE_NODES = 1 << 17;
constexpr int PERFC_STORE_ROWS = 1 << 15;
constexpr int PERFC_STORE_EVENTS = 1 << 15;
constexpr int PERFC_STORE_RETAINED_EVENTS = 1 << 13;
constexpr int PERFC_SYMBOL_SIZE = 512; /* longer names are truncated */
constexpr int PERFC_MAX_DEPTH = 256;
constexpr int32_t PERFC_NO_IL_OFFSET = -1;

/* Every generation begins with these symbols. */
enum {
    PERFC_SYMBOL_NONE,
    PERFC_SYMBOL_OTHER,   /* the types that compaction removed */
    PERFC_SYMBOL_DROPPED, /* plus a PerfcWork: the frames that compaction removed, or that were never read */
    PERFC_N_FIXED_SYMBOLS = PERFC_SYMBOL_DROPPED + PERFC_N_WORKS,
};

/* The root of the tree. A row with this stack is an exact total for its type, not a sample. */
constexpr uint32_t PERFC_EMPTY_STACK = 0;

static inline bool
perfc_symbol_is_dropped (uint32_t symbol_id)
{
    return symbol_id >= PERFC_SYMBOL_DROPPED && symbol_id < PERFC_N_FIXED_SYMBOLS;
}

/* A method with its signature, a native function, a type, or a module. */
typedef struct {
    uint32_t text_offset;
    uint32_t work;
    uint32_t module_id; /* of code that has a file: an earlier symbol, with text from perfc_module_encode */
    uint32_t token;
} PerfcStoredSymbol;

typedef struct {
    uint32_t method_id;
    int32_t il_offset;
} PerfcFrame;

/* A stack is identified by the node of its leaf. */
typedef struct {
    uint32_t parent_id; /* an earlier node */
    PerfcFrame frame;
} PerfcStoredNode;

typedef struct {
    uint32_t kind;
    uint32_t stack_id;
    uint32_t type_id;
    PerfcAmount amount;
} PerfcStoredStack;

typedef struct {
    uint64_t number; /* from 1; 0 while the generation is being built */
    int64_t text_size;
    int64_t symbol_count;
    int64_t node_count;
    int64_t row_count;
    PerfcStoredStack rows[PERFC_STORE_ROWS];
    PerfcStoredSymbol symbols[PERFC_STORE_SYMBOLS];
    PerfcStoredNode nodes[PERFC_STORE_NODES];
    char text[PERFC_STORE_TEXT];
} PerfcGeneration;

typedef struct {
    int64_t time_ns;
    PerfcAmount amount;
    int32_t thread_id; /* 0 if the event belongs to no one thread */
    uint32_t stack_id;
    uint32_t type_id;
    uint16_t kind;
    uint16_t generation; /* the low bits of the number of the generation that has the stack and the type */
} PerfcEvent;

/* A notable event, which outlasts its entry in the ring (retention.h). */
typedef struct {
    uint64_t sequence; /* odd while the entry is being written */
    uint64_t number;
    PerfcEvent event;
} PerfcRetainedEvent;

typedef struct {
    uint64_t generation_number; /* the current one, which is in generations[number % 2] */
    uint64_t event_count;       /* of all time; event n is in events[n % PERFC_STORE_EVENTS] */
    int64_t tick_hz;
    PerfcProfileSettings settings[PERFC_N_PROFILE_KINDS]; /* start_ns is 0 for a kind that was never recorded */
    int64_t lost_until_ns[PERFC_N_PROFILE_KINDS]; /* the time of the latest event that is not in the ring */
    uint64_t retained_count;
    PerfcEvent events[PERFC_STORE_EVENTS];
    PerfcRetainedEvent retained[PERFC_STORE_RETAINED_EVENTS];
    PerfcGeneration generations[2];
} PerfcStore;
