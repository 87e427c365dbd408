#if os(Linux)
  import Glibc
  import Synchronization

  /// Sockets that runs have left open. A test that forgets one must not use up the process's
  /// descriptors in a search, but its owner may still close it after the run. So only old ones are closed.
  enum LeftoverSockets {
    private static let limit: Int = 64
    private static let sockets: Mutex<[(descriptor: Int32, inode: ino_t?)]> = Mutex([])

    static func add(_ descriptor: Int32) {
      sockets.withLock { sockets in
        sockets.append((descriptor, DescriptorTable.inode(of: descriptor)))
        guard sockets.count > limit else { return }
        let (oldest, inode) = sockets.removeFirst()
        if DescriptorTable.inode(of: oldest) == inode { close(oldest) }
      }
    }
  }
#endif
