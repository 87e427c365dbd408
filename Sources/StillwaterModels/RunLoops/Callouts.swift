internal import CoreFoundation

/// Calls the user's function behind a timer or an observer. Core Foundation has no getter for it, so
/// its place in the object is found once, in one whose function is known.
enum Callouts {
  private typealias OfTimer = @convention(c) (CFRunLoopTimer?, UnsafeMutableRawPointer?) -> Void
  private typealias OfObserver =
    @convention(c) (CFRunLoopObserver?, CFRunLoopActivity, UnsafeMutableRawPointer?) -> Void

  private static let timerOffset: Int? = {
    let known: OfTimer = { _, _ in }
    return offset(of: known, in: CFRunLoopTimerCreate(nil, 0, 0, 0, 0, known, nil))
  }()

  private static let observerOffset: Int? = {
    let known: OfObserver = { _, _, _ in }
    return offset(of: known, in: CFRunLoopObserverCreate(nil, 0, false, 0, known, nil))
  }()

  static var areFound: Bool { timerOffset != nil && observerOffset != nil }

  static func fire(_ timer: CFRunLoopTimer) {
    var context = CFRunLoopTimerContext()
    CFRunLoopTimerGetContext(timer, &context)
    // The function may invalidate its timer, which releases the context.
    _ = context.retain?(context.info)
    function(in: timer, at: timerOffset, as: OfTimer.self)?(timer, context.info)
    if context.retain != nil { context.release?(context.info) }
  }

  static func notify(_ observer: CFRunLoopObserver, of activity: CFRunLoopActivity) {
    var context = CFRunLoopObserverContext()
    CFRunLoopObserverGetContext(observer, &context)
    function(in: observer, at: observerOffset, as: OfObserver.self)?(
      observer, activity, context.info)
  }

  private static func function<Function>(in object: AnyObject, at offset: Int?, as: Function.Type)
    -> Function?
  {
    offset.flatMap { address(of: object).load(fromByteOffset: $0, as: Function?.self) }
  }

  private static func offset<Function>(of function: Function, in object: AnyObject) -> Int? {
    let wanted = unsafeBitCast(function, to: UInt.self)
    return withExtendedLifetime(object) {
      stride(from: 0, to: 256, by: MemoryLayout<UInt>.size).first {
        address(of: object).load(fromByteOffset: $0, as: UInt.self) == wanted
      }
    }
  }
}
