/* From a thread id, the kernel's robust list pointer leads to glibc's thread descriptor, and that to the
 * thread-local variable in which Mono keeps the thread's InternalThread object. That object is pinned, and
 * corlib names its fields. */
#include "mono-profiler/runtime/internal/existing-threads.h"

#include <link.h>
#include <sys/syscall.h>

#include "mono-profiler/runtime/internal/safe-read.h"
#include "mono-profiler/runtime/internal/thread-info-header.h"
#include "mono-profiler/runtime/mono-api.h"

constexpr uint32_t THREAD_STATE_STOPPED = 16; /* set before thread_stopped is raised */

/* An entry of glibc's dynamic thread vector, which has the TLS block of each image. */
constexpr ptrdiff_t DTV_ENTRY_SIZE = 2 * sizeof (void *);

constexpr size_t DESCRIPTOR_SIZE = 2048;
constexpr size_t MAX_BLOCK_SIZE = 1 << 20;

static struct {
    ptrdiff_t robust_list; /* these three from the pthread_t */
    ptrdiff_t fixed_block;
    ptrdiff_t dtv;
    ptrdiff_t dtv_entry;
    ptrdiff_t variable;                  /* in the block */
    ptrdiff_t handle, info, state, name; /* in the InternalThread */
} offsets;

static char *
get_robust_list (pid_t thread_id)
{
    char *head;
    size_t size;
    return syscall (SYS_get_robust_list, thread_id, &head, &size) == 0 ? head : nullptr;
}

static bool
is_internal_thread (const char *object, const char *descriptor)
{
    return perfc_read_pointer (object, offsets.handle) == descriptor;
}

/* The block is at a fixed offset, unless Mono was loaded with dlopen. */
static const char *
find_internal_thread (const char *descriptor)
{
    const char *object = perfc_read_pointer (descriptor, offsets.fixed_block + offsets.variable);
    if (is_internal_thread (object, descriptor))
        return object;
    const char *block = perfc_read_pointer (perfc_read_pointer (descriptor, offsets.dtv), offsets.dtv_entry);
    object = perfc_read_pointer (block, offsets.variable);
    return is_internal_thread (object, descriptor) ? object : nullptr;
}

static bool
read_thread (pid_t thread_id, PerfcExistingThread *thread)
{
    const char *robust_list = get_robust_list (thread_id);
    const char *descriptor = robust_list ? robust_list - offsets.robust_list : nullptr;
    const char *object = descriptor ? find_internal_thread (descriptor) : nullptr;
    *thread =
        (PerfcExistingThread){ (pthread_t) descriptor, thread_id, perfc_read_pointer (object, offsets.info) };
    PerfcInfoHeader header;
    uint32_t state;
    if (!thread->info || !perfc_read_value (thread->info, &header) || header.handle != thread->handle)
        return false;
    thread->is_foreign = !header.is_runtime_thread;
    perfc_read_memory (perfc_read_pointer (object, offsets.name), thread->name, sizeof thread->name - 1);
    const char *valid_end;
    g_utf8_validate (thread->name, -1, &valid_end);
    thread->name[valid_end - thread->name] = '\0';
    if (!*thread->name && thread_id == getpid ()) /* Mono gives this name only to profilers, at its start. */
        g_strlcpy (thread->name, "Main", sizeof thread->name);
    /* A new thread reuses the descriptor of one that has ended. */
    return perfc_read_value (object + offsets.state, &state) && !(state & THREAD_STATE_STOPPED) &&
           get_robust_list (thread_id) == robust_list;
}

GArray *
perfc_existing_threads_list (void)
{
    GArray *threads = g_array_new (FALSE, FALSE, sizeof (PerfcExistingThread));
    g_autoptr (GDir) directory = g_dir_open ("/proc/self/task", 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name (directory));) {
        PerfcExistingThread thread;
        if (read_thread ((pid_t) g_ascii_strtoll (name, nullptr, 10), &thread))
            g_array_append_val (threads, thread);
    }
    return threads;
}

/* Sets offsets.variable if a word in the @size bytes at @block is @object. */
static bool
search_block (const char *block, size_t size, const void *object)
{
    g_autofree void **words = g_malloc (MIN (size, MAX_BLOCK_SIZE));
    size_t word_count = perfc_read_memory (block, words, MIN (size, MAX_BLOCK_SIZE)) / sizeof *words;
    for (size_t i = 0; i < word_count; i++) {
        if (words[i] == object) {
            offsets.variable = (ptrdiff_t) (i * sizeof *words);
            offsets.fixed_block = block - (const char *) pthread_self ();
            return true;
        }
    }
    return false;
}

/* Returns 1 for the image whose TLS block holds @object. */
static int
search_tls_block (struct dl_phdr_info *image, size_t, void *object)
{
    const char *block = image->dlpi_tls_data;
    for (int i = 0; block && i < image->dlpi_phnum; i++) {
        if (image->dlpi_phdr[i].p_type != PT_TLS || !search_block (block, image->dlpi_phdr[i].p_memsz, object))
            continue;
        /* The vector's address is the first word at the thread pointer on aarch64, the second on x86-64. */
        char **thread_pointer = __builtin_thread_pointer ();
        offsets.dtv_entry = (ptrdiff_t) image->dlpi_tls_modid * DTV_ENTRY_SIZE;
        bool is_second = perfc_read_pointer (thread_pointer[1], offsets.dtv_entry) == block;
        offsets.dtv = (char *) &thread_pointer[is_second] - (char *) pthread_self ();
        return 1;
    }
    return 0;
}

/* Some builds, such as Debian's 6.14, use a pthread key. The descriptor holds the values of the first 32 keys.
 */
static bool
find_variable (MonoObject *object)
{
    return dl_iterate_phdr (search_tls_block, object) ||
           search_block ((const char *) pthread_self (), DESCRIPTOR_SIZE, object);
}

static bool
find_field (MonoClass *klass, const char *name, ptrdiff_t *offset)
{
    MonoClassField *field = mono.class_get_field_from_name (klass, name);
    *offset = field ? mono.field_get_offset (field) : 0;
    return field;
}

bool
perfc_existing_threads_locate (void)
{
    MonoObject *object = mono.thread_internal_current ();
    const char *robust_list = get_robust_list (0);
    /* The /proc of another pid namespace lists other thread ids. */
    g_autofree char *task_path = g_strdup_printf ("/proc/self/task/%d", gettid ());
    if (!object || !robust_list || access (task_path, F_OK) != 0)
        return false;
    offsets.robust_list = robust_list - (const char *) pthread_self ();
    MonoClass *klass = perfc_class_of (object);
    PerfcExistingThread current;
    return find_field (klass, "thread_id", &offsets.handle) &&
           find_field (klass, "runtime_thread_info", &offsets.info) &&
           find_field (klass, "state", &offsets.state) && find_field (klass, "name_chars", &offsets.name) &&
           find_variable (object) && read_thread (gettid (), &current) &&
           current.info == mono.thread_info_current_unchecked () &&
           current.is_foreign == (bool) mono.thread_is_foreign (mono.thread_current ());
}
