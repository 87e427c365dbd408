// What Glibc's module leaves out.
#if defined(__linux__)
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#endif

// Older C libraries do not declare it.
uint32_t arc4random_uniform(uint32_t bound);
