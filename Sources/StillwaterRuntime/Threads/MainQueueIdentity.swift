import Dispatch

private let mainQueueKey: DispatchSpecificKey<Bool> = {
  let key = DispatchSpecificKey<Bool>()
  DispatchQueue.main.setSpecific(key: key, value: true)
  return key
}()

/// Whether the caller is a block of the main queue, which need not be on the main thread.
package var isOnMainQueue: Bool {
  DispatchQueue.getSpecific(key: mainQueueKey) == true
}
