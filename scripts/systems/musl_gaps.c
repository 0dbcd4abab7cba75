// Bun's musl build needs a libstdc++, and Debian's is made for glibc. These are the symbols that
// it names and musl lacks.
void abort(void);

void *__dso_handle = &__dso_handle;
char __libc_single_threaded = 0;

// Destructors of thread-local objects are never run.
int __cxa_thread_atexit_impl(void) { return 0; }

// Bun calls none of these.
void arc4random(void) { abort(); }
void __strftime_l(void) { abort(); }
void _dl_find_object(void) { abort(); }
