import Glibc

/// How many bytes one read that does not wait gives of what has been written to a new TCP connection.
func firstRead(afterWriting texts: [String]) -> Int {
  let (listener, client) = (
    socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0), socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
  )
  var (address, size) = (sockaddr(), socklen_t(MemoryLayout<sockaddr>.size))
  listen(listener, 1)
  getsockname(listener, &address, &size)
  connect(client, &address, size)
  let server = accept(listener, nil, nil)
  defer { for end in [listener, client, server] { close(end) } }
  for text in texts { write(client, text, text.utf8.count) }
  var bytes = [UInt8](repeating: 0, count: 64)
  return recv(server, &bytes, bytes.count, Int32(MSG_DONTWAIT))
}
