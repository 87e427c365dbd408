#if INTERPOSED
  import Foundation
  import TestSupport

  extension DispatchScenario {
    static let threads: [Self] = [
      Self("join waits, and gives the result", "inner7") { log in
        let thread = startPthread {
          usleep(1_000)
          log.add("inner")
          return 7
        }
        log.add("\(join(thread))")
      },
      Self("a thread is the one that pthread_create named", "true") { log in
        let thread = startPthread { Int(pthread_self()) }
        log.add("\(join(thread) == Int(thread))")
      },
      Self("pthread_exit gives the result", "9") { log in
        log.add("\(join(startPthread { pthread_exit(UnsafeMutableRawPointer(bitPattern: 9)) }))")
      },
      Self("a key's value is each thread's own", "0 2 1") { log in
        let key = Box(pthread_key_t())
        pthread_key_create(&key.value, nil)
        pthread_setspecific(key.value, UnsafeRawPointer(bitPattern: 1))
        let thread = startPthread {
          log.add("\(Int(bitPattern: pthread_getspecific(key.value))) ")
          pthread_setspecific(key.value, UnsafeRawPointer(bitPattern: 2))
          usleep(100)
          return Int(bitPattern: pthread_getspecific(key.value))
        }
        log.add("\(join(thread)) \(Int(bitPattern: pthread_getspecific(key.value)))")
        pthread_key_delete(key.value)
      },
      Self("a key's destructor runs before join returns", "destroyed joined") { log in
        let key = Box(pthread_key_t())
        pthread_key_create(&key.value) { value in
          usleep(100)
          Unmanaged<Log<String>>.fromOpaque(value!).takeRetainedValue().add("destroyed ")
        }
        _ = join(
          startPthread {
            Int(pthread_setspecific(key.value, Unmanaged.passRetained(log).toOpaque()))
          })
        log.add("joined")
        pthread_key_delete(key.value)
      },
      Self("Thread.current stays the same across waits", "true true false") { log in
        untilDone { done in
          let thread = Box<Thread?>(nil)
          thread.value = Thread {
            let first = Thread.current
            Thread.sleep(forTimeInterval: 0.001)
            DispatchQueue(label: "q").sync {}
            log.add("\(first === Thread.current) \(first === thread.value) \(Thread.isMainThread)")
            done()
          }
          thread.value?.start()
        }
      },
      Self("threadDictionary is each thread's own", "nil outer") { log in
        Thread.current.threadDictionary["key"] = "outer"
        untilDone { done in
          Thread.detachNewThread {
            log.add("\(Thread.current.threadDictionary["key"] ?? "nil") ")
            Thread.current.threadDictionary["key"] = "inner"
            done()
          }
        }
        log.add("\(Thread.current.threadDictionary["key"] ?? "nil")")
      },
      Self("a thread sees that it is cancelled", "ended") { log in
        untilDone { done in
          let hasBegun = DispatchSemaphore(value: 0)
          let thread = Thread {
            hasBegun.signal()
            while !Thread.current.isCancelled { Thread.sleep(forTimeInterval: 0.001) }
            log.add("ended")
            done()
          }
          thread.stackSize = 64 << 10
          thread.start()
          hasBegun.wait()
          thread.cancel()
        }
      },
      Self("threads hand over through a condition", "ababab") { log in
        let (condition, turn) = (NSCondition(), Box(0))
        let threads = ["a", "b"].enumerated().map { index, name in
          startPthread {
            for _ in 0..<3 {
              condition.withLock {
                while turn.value != index { condition.wait() }
                log.add(name)
                turn.value = 1 - index
                condition.broadcast()
              }
            }
            return 0
          }
        }
        for thread in threads { _ = join(thread) }
      },
    ]
  }
#endif
