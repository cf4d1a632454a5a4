/* Linked into the test host, these functions hide Mono's, so that perfc finds a build that it does not know. */
#include <dlfcn.h>
#include <mono/metadata/profiler.h>

/* Other machine code with the same effect. */
void
mono_free_method (MonoMethod *method)
{
    void (*original) (MonoMethod *) = dlsym (RTLD_NEXT, "mono_free_method");
    original (method);
}

#ifdef NO_HANDLE_EVENTS
/* As in Unity 6 under Boehm. */
void
mono_profiler_set_gc_handle_created_callback (MonoProfilerHandle, MonoProfilerGCHandleCreatedCallback)
{
}
#else
/* Another encoding of handles. */
uint32_t
mono_gchandle_new_weakref (MonoObject *object, mono_bool track_resurrection)
{
    uint32_t (*original) (MonoObject *, mono_bool) = dlsym (RTLD_NEXT, "mono_gchandle_new_weakref");
    return original (object, track_resurrection) << 4;
}
#endif
