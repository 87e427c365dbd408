// The calls that only sockets have.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

MAKE_DESCRIPTOR(socket, Socket, (int domain, int type, int protocol), domain, type, protocol)

int socketpair(int domain, int type, int protocol, int ends[2]) {
  int result = REAL(socketpair)(domain, type, protocol, ends);
  if (result == 0) stillwater_note_opened(StillwaterFileKindSocket, ends, 2);
  return result;
}

int bind(int socket, const struct sockaddr *address, socklen_t size) {
  if (address) TRY_HOOK(bind, socket, address, size);
  return REAL(bind)(socket, address, size);
}

int listen(int socket, int backlog) {
  TRY_HOOK(listen, socket, backlog);
  return REAL(listen)(socket, backlog);
}

int accept4(int socket, struct sockaddr *restrict peer, socklen_t *restrict size, int flags) {
  TRY_HOOK(accept, socket, (StillwaterAddressBuffer){peer, size}, flags);
  RESTING(REST_NONE, NULL);
  return REAL(accept4)(socket, peer, size, flags);
}

int accept(int socket, struct sockaddr *restrict peer, socklen_t *restrict size) {
  return accept4(socket, peer, size, 0);
}

int connect(int socket, const struct sockaddr *address, socklen_t size) {
  if (address) TRY_HOOK(connect, socket, address, size);
  return REAL(connect)(socket, address, size);
}

int shutdown(int socket, int how) {
  TRY_HOOK(shutdown, socket, how);
  return REAL(shutdown)(socket, how);
}

int getsockname(int socket, struct sockaddr *restrict address, socklen_t *restrict size) {
  TRY_HOOK(getAddress, socket, (StillwaterAddressBuffer){address, size}, false);
  return REAL(getsockname)(socket, address, size);
}

int getpeername(int socket, struct sockaddr *restrict address, socklen_t *restrict size) {
  TRY_HOOK(getAddress, socket, (StillwaterAddressBuffer){address, size}, true);
  return REAL(getpeername)(socket, address, size);
}

// The real socket checks each option and keeps it.

int getsockopt(int socket, int level, int name, void *restrict value, socklen_t *restrict size) {
  int result = REAL(getsockopt)(socket, level, name, value, size);
  if (result != 0 || !stillwater_thread.run) return result;
  PAUSE_CAPTURE;
  StillwaterCallResult own = stillwater_descriptor_hooks.getOption(run, socket, level, name);
  if (own >= 0) memcpy(value, &(int){(int)own}, MIN(*size, sizeof(int)));
  return 0;
}

int setsockopt(int socket, int level, int name, const void *value, socklen_t size) {
  int result = REAL(setsockopt)(socket, level, name, value, size);
  if (result != 0 || !value || !stillwater_thread.run) return result;
  PAUSE_CAPTURE;
  stillwater_descriptor_hooks.optionSet(run, socket, level, name, value, size);
  return 0;
}

// MARK: - Sending and receiving

static StillwaterCallResult transfer(int socket, const struct msghdr *message, int flags,
                                     bool isWrite) {
  if (!message) return STILLWATER_FORWARD;
  return stillwater_transfer((StillwaterTransfer){socket, (void *)message, flags, isWrite, true});
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
  StillwaterCallResult result = transfer(socket, message, flags, true);
  return result == STILLWATER_FORWARD ? REAL(sendmsg)(socket, message, flags)
                                      : stillwater_return(result);
}

ssize_t recvmsg(int socket, struct msghdr *message, int flags) {
  StillwaterCallResult result = transfer(socket, message, flags, false);
  return result == STILLWATER_FORWARD ? REAL(recvmsg)(socket, message, flags)
                                      : stillwater_return(result);
}

ssize_t sendto(int socket, const void *bytes, size_t count, int flags,
               const struct sockaddr *address, socklen_t size) {
  struct msghdr message = {(void *)address, size, &(struct iovec){(void *)bytes, count}, 1};
  StillwaterCallResult result = transfer(socket, &message, flags, true);
  return result == STILLWATER_FORWARD ? REAL(sendto)(socket, bytes, count, flags, address, size)
                                      : stillwater_return(result);
}

ssize_t recvfrom(int socket, void *restrict bytes, size_t count, int flags,
                 struct sockaddr *restrict address, socklen_t *restrict size) {
  struct msghdr message = {address, address && size ? *size : 0, &(struct iovec){bytes, count}, 1};
  StillwaterCallResult result = transfer(socket, &message, flags, false);
  if (result == STILLWATER_FORWARD) return REAL(recvfrom)(socket, bytes, count, flags, address, size);
  if (result >= 0 && address && size) *size = message.msg_namelen;
  return stillwater_return(result);
}

ssize_t send(int socket, const void *bytes, size_t count, int flags) {
  return sendto(socket, bytes, count, flags, (struct sockaddr *)NULL, 0);
}

ssize_t recv(int socket, void *bytes, size_t count, int flags) {
  return recvfrom(socket, bytes, count, flags, (struct sockaddr *)NULL, NULL);
}

ssize_t __recvfrom_chk(int socket, void *bytes, size_t count, size_t room, int flags,
                       struct sockaddr *address, socklen_t *size) {
  if (count > room) __chk_fail();
  return recvfrom(socket, bytes, count, flags, address, size);
}

ssize_t __recv_chk(int socket, void *bytes, size_t count, size_t room, int flags) {
  return __recvfrom_chk(socket, bytes, count, room, flags, NULL, NULL);
}

#endif
