/* When mono_free_method returns early, the method also stays in Mono's wrapper caches. One of those holds the
 * wrappers of delegates that bind a first argument, as every compiled expression tree does, by signature, in an
 * image that outlives the types of that signature. After they are unloaded, Mono crashes on the stale entry.
 * So when a domain is unloaded, each image in which a method has died gets an empty cache. */
#include "mono-profiler/runtime/internal/dead-methods.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "counters/base/ordering.h"
#include "counters/base/text.h"

/* The blocks that every dynamic method has, with malloc's overhead; and those of each local. */
constexpr int BYTES_PER_METHOD = 275;
constexpr int BYTES_PER_LOCAL = 40;

/* Where delegate_bound_static_invoke_cache may be, in words after MonoImage.assembly: on x86-64, 21 up to Mono
 * 6.12 and 45 in 6.14. Both ranges are inside the structure, and hold no other table of signatures. */
static const struct {
    int first, last;
} search_ranges[] = { { 1, 32 }, { 44, 47 } };

/* Nodes are never freed. One whose image is null is reused. */
typedef struct ImageNode {
    struct ImageNode *next;
    MonoImage *image;
} ImageNode;

static ImageNode *stale_images;
static int replacing_thread_count;

/* Mono's own copy of g_hash_table_new. It calls malloc alone, so the thread cannot be suspended in it. */
static void *(*create_mono_table) (void *hash, void *equal);

/* A table of Mono's begins with its two functions. @word may be any value, so it is read by a write to the
 * pipe, which fails with EFAULT. Sandboxes deny process_vm_readv, or kill its caller. */
static bool
is_signature_table (const void *word, const int pipe_fds[2])
{
    void *functions[2];
    return word && write (pipe_fds[1], word, sizeof functions) > 0 &&
           read (pipe_fds[0], (void *) functions, sizeof functions) == sizeof functions &&
           functions[0] == (void *) mono.signature_hash &&
           functions[1] == (void *) mono.metadata_signature_equal;
}

/* mono_image_get_assembly reads the field from @image, so the search ends inside it. */
static void **
find_assembly_field (MonoImage *image)
{
    const MonoAssembly *assembly = mono.image_get_assembly (image);
    if (!assembly)
        return nullptr;
    void **word = (void **) image;
    while (perfc_load (word) != assembly)
        word++;
    return word;
}

/* Mono guards the cache with a lock that it does not export, and another thread may be using it. So the old
 * table is neither changed nor freed. */
static void
replace_cache (MonoImage *image)
{
    int pipe_fds[2];
    if (!create_mono_table || pipe2 (pipe_fds, O_CLOEXEC | O_NONBLOCK) != 0) {
        perfc_say ("failed to clear Mono's cache of delegate wrappers (%s); Mono may crash on a stale entry",
                   create_mono_table ? g_strerror (errno) : "monoeg_g_hash_table_new is not exported");
        return;
    }
    void **words = find_assembly_field (image);
    for (size_t range = 0; words && range < G_N_ELEMENTS (search_ranges); range++)
        for (int i = search_ranges[range].first; i <= search_ranges[range].last; i++)
            if (is_signature_table (perfc_observe (&words[i]), pipe_fds))
                perfc_publish (&words[i], create_mono_table ((void *) mono.signature_hash,
                                                             (void *) mono.metadata_signature_equal));
    close (pipe_fds[0]);
    close (pipe_fds[1]);
}

static void
add_stale_image (MonoImage *image)
{
    for (ImageNode *node = perfc_observe (&stale_images); node; node = node->next)
        if (perfc_load (&node->image) == image)
            return;
    for (ImageNode *node = perfc_observe (&stale_images); node; node = node->next)
        if (g_atomic_pointer_compare_and_exchange (&node->image, nullptr, image))
            return;
    ImageNode *node = g_new (ImageNode, 1);
    node->image = image;
    do
        node->next = perfc_observe (&stale_images);
    while (!g_atomic_pointer_compare_and_exchange (&stale_images, node->next, node));
}

static int64_t
estimate_size (MonoMethod *method)
{
    uint32_t il_bytes = 0, n_locals = 0;
    MonoMethodHeader *header = mono.method_get_header (method); /* the method's own, not a copy */
    if (!header)
        return 0;
    mono.method_header_get_code (header, &il_bytes, nullptr);
    mono.method_header_get_locals (header, &n_locals, nullptr);
    return BYTES_PER_METHOD + (int64_t) il_bytes + (int64_t) n_locals * BYTES_PER_LOCAL;
}

int64_t
perfc_dead_methods_add (MonoMethod *method)
{
    if (mono.method_get_token (method) != 0)
        return 0;
    add_stale_image (mono.class_get_image (mono.method_get_class (method)));
    return estimate_size (method);
}

/* On the unloading thread, after each method_free of the domain and while its types are still there. */
static void
on_domain_unloading (MonoProfiler *, MonoDomain *)
{
    g_atomic_int_inc (&replacing_thread_count);
    for (ImageNode *node = perfc_observe (&stale_images); node; node = node->next) {
        MonoImage *image = perfc_exchange (&node->image, nullptr);
        if (image)
            replace_cache (image);
    }
    g_atomic_int_add (&replacing_thread_count, -1);
}

void
perfc_dead_methods_remove_image (MonoImage *image)
{
    for (ImageNode *node = perfc_observe (&stale_images); node; node = node->next)
        (void) g_atomic_pointer_compare_and_exchange (&node->image, image, nullptr);
    /* A thread that unloads another domain may have taken @image from the list. */
    while (g_atomic_int_get (&replacing_thread_count) > 0)
        g_thread_yield ();
}

/* The counted threads do not exist in the child. */
static void
on_fork_child (void)
{
    replacing_thread_count = 0;
}

void
perfc_dead_methods_install (void)
{
    create_mono_table = (void *(*) (void *, void *) ) perfc_mono_lookup ("monoeg_g_hash_table_new");
    pthread_atfork (nullptr, nullptr, on_fork_child);
    perfc_hook (domain_unloading, on_domain_unloading);
}
