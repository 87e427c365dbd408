// What tells whether a descriptor or a thread that a run left behind is still the same one.
#pragma clang assume_nonnull begin

/// Changes whenever any thread closes this descriptor.
uint32_t stillwater_close_count(int descriptor);
/// Changes whenever the thread with this handle is joined or detached, or a real thread wakes the
/// futex at this address. It may also change for another address.
uint32_t stillwater_touch_count(uintptr_t address);
/// Takes a `FILE`'s descriptor from it, so that it cannot write to a later file that gets the same number.
void stillwater_disconnect_stream(void *stream, bool flushes);
/// Calls `note` with each descriptor that `work` opens on this thread while capture is paused.
void stillwater_collect_descriptors(void (^__attribute__((noescape)) work)(void),
                                    void (^__attribute__((noescape)) note)(int descriptor));
/// Keeps the leak sanitizer from reporting an object that is never freed on purpose.
void stillwater_excuse_leak(const void *object);

#pragma clang assume_nonnull end
