// Looking up the names of hosts. A run knows numeric addresses, `localhost` and its own hosts. It refuses any other
// name, for which the C library could ask a server.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static const char LOCALHOST[] = "localhost", LOOPBACK[] = "127.0.0.1", LOOPBACK_6[] = "::1";

static bool is_localhost(const char *name) {
  return name && (strcasecmp(name, LOCALHOST) == 0 || strcasecmp(name, "localhost.") == 0);
}

static bool refuses(const char *name) { return stillwater_refuses(StillwaterWayOutLookup, name); }

// MARK: - From names to addresses

/// The address of the run's host with this name, which is valid until the thread's next lookup. Any other name stays as it is.
static const char *address_if_host(const char *name) {
  static _Thread_local char address[INET_ADDRSTRLEN];
  return ASK(boundary, findHost, name, address, sizeof address) == true ? address : name;
}

/// Given two addresses, the C library would connect a socket to each in order to sort them. So each
/// family is asked for by itself, and IPv4 comes first on every machine.
static int look_up_both(const char *hosts[2], const char *service, struct addrinfo hints,
                        struct addrinfo **list) {
  const int families[2] = {AF_INET, AF_INET6}, wanted = hints.ai_family;
  int result = EAI_FAMILY;
  struct addrinfo **end = list;
  for (int index = 0; index < 2; index++) {
    if (wanted != AF_UNSPEC && wanted != families[index]) continue;
    hints.ai_family = families[index];
    result = REAL(getaddrinfo)(hosts[index], service, &hints, end);
    if (result != 0) break;
    while (*end) end = &(*end)->ai_next;
  }
  return end == list ? result : 0;
}

int getaddrinfo(const char *restrict host, const char *restrict service,
                const struct addrinfo *restrict given, struct addrinfo **restrict list) {
  if (!stillwater_thread.run) return REAL(getaddrinfo)(host, service, given, list);
  struct addrinfo hints = given ? *given : (struct addrinfo){0};
  bool mayBeName = !(hints.ai_flags & AI_NUMERICHOST);
  // The run's network has both families, whatever the machine's has.
  hints.ai_flags = (hints.ai_flags | AI_NUMERICHOST) & ~AI_ADDRCONFIG;
  if (!host) return look_up_both((const char *[]){NULL, NULL}, service, hints, list);
  if (mayBeName && is_localhost(host)) {
    return look_up_both((const char *[]){LOOPBACK, LOOPBACK_6}, service, hints, list);
  }
  int result = REAL(getaddrinfo)(mayBeName ? address_if_host(host) : host, service, &hints, list);
  if (result == EAI_NONAME && mayBeName && *host) refuses(host);
  return result;
}

int getaddrinfo_a(int mode, struct gaicb *list[restrict], int count, struct sigevent *restrict event) {
  if (count > 0 && refuses(list[0] ? list[0]->ar_name : NULL)) return EAI_SYSTEM;
  return REAL(getaddrinfo_a)(mode, list, count, event);
}

/// What to give the real call in place of `name`, or null if it is refused.
static const char *numeric_form(const char *name, int family) {
  struct in6_addr address;
  name = address_if_host(name);
  if (!stillwater_thread.run || inet_pton(family, name, &address) == 1) return name;
  if (is_localhost(name)) return family == AF_INET6 ? LOOPBACK_6 : LOOPBACK;
  refuses(name);
  h_errno = HOST_NOT_FOUND;
  return NULL;
}

struct hostent *gethostbyname2(const char *name, int family) {
  return (name = numeric_form(name, family)) ? REAL(gethostbyname2)(name, family) : NULL;
}

struct hostent *gethostbyname(const char *name) {
  return (name = numeric_form(name, AF_INET)) ? REAL(gethostbyname)(name) : NULL;
}

/// The parameters in which the reentrant calls give their answer.
#define ANSWER                                                                            \
  struct hostent *restrict entry, char *restrict buffer, size_t size, struct hostent **restrict found, \
      int *restrict error

static int not_found(struct hostent **found, int *error) {
  *found = NULL;
  *error = HOST_NOT_FOUND;
  return EPERM;
}

int gethostbyname2_r(const char *restrict name, int family, ANSWER) {
  if (!(name = numeric_form(name, family))) return not_found(found, error);
  return REAL(gethostbyname2_r)(name, family, entry, buffer, size, found, error);
}

int gethostbyname_r(const char *restrict name, ANSWER) {
  if (!(name = numeric_form(name, AF_INET))) return not_found(found, error);
  return REAL(gethostbyname_r)(name, entry, buffer, size, found, error);
}

// MARK: - From addresses to names

int getnameinfo(const struct sockaddr *restrict address, socklen_t size, char *restrict host,
                socklen_t hostSize, char *restrict service, socklen_t serviceSize, int flags) {
  bool wantsName = stillwater_thread.run && host && hostSize > 0 && !(flags & NI_NUMERICHOST) &&
                   address && address->sa_family != AF_UNIX;
  if (wantsName) flags = (flags | NI_NUMERICHOST) & ~NI_NAMEREQD;
  int result = REAL(getnameinfo)(address, size, host, hostSize, service, serviceSize, flags);
  if (!wantsName || result != 0) return result;
  if (ASK(boundary, nameHost, host, host, hostSize) == true) return 0;
  if (strcasecmp(host, LOOPBACK) != 0 && strcasecmp(host, LOOPBACK_6) != 0) {
    refuses(host);
    return EAI_NONAME;
  }
  return snprintf(host, hostSize, LOCALHOST) < (int)hostSize ? 0 : EAI_OVERFLOW;
}

int gethostname(char *name, size_t size) {
  return ASK(boundary, nameHost, NULL, name, size) == true ? 0 : REAL(gethostname)(name, size);
}

static bool refuses_address(const void *address, int family) {
  char text[INET6_ADDRSTRLEN];
  return stillwater_thread.run && refuses(inet_ntop(family, address, text, sizeof text));
}

struct hostent *gethostbyaddr(const void *address, socklen_t length, int family) {
  return refuses_address(address, family) ? NULL : REAL(gethostbyaddr)(address, length, family);
}

int gethostbyaddr_r(const void *restrict address, socklen_t length, int family, ANSWER) {
  if (refuses_address(address, family)) return not_found(found, error);
  return REAL(gethostbyaddr_r)(address, length, family, entry, buffer, size, found, error);
}

// MARK: - The resolver's own calls

// Each takes at most seven words. Before glibc 2.34, their symbols began with two underscores.
#define RESOLVER_CALL(name, subject)                                       \
  int name(long a, long b, long c, long d, long e, long f, long g) {       \
    return refuses((const char *)subject) ? -1 : REAL(name)(a, b, c, d, e, f, g); \
  }
#define RESOLVER(name, subject) RESOLVER_CALL(name, subject) RESOLVER_CALL(__##name, subject)

RESOLVER(res_query, a)
RESOLVER(res_search, a)
RESOLVER(res_querydomain, a)
RESOLVER(res_nquery, b)
RESOLVER(res_nsearch, b)
RESOLVER(res_nquerydomain, b)
RESOLVER(res_send, "a name")
RESOLVER(res_nsend, "a name")
#endif
