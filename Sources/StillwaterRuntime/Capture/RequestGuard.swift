import CInterpose
import Foundation
import StillwaterKernel

/// What answers the requests of a run's sessions in place of the network. `StillwaterHTTP` has one.
package protocol RequestTaker: SendableMetatype {
  /// Makes itself known to every session.
  static func register()
  static func takesRequest(to url: URL?) -> Bool
}

/// Keeps a `URLSession` from sending a run's request for real.
///
/// This module must not make every test program link FoundationNetworking, nor need `StillwaterHTTP`
/// to be safe. So it finds both by name, if they are there.
@available(Stillwater 1, *)
enum RequestGuard {
  private static let module: String = "20FoundationNetworking"
  private static let requestType: Any.Type? = _typeByName("\(module)10URLRequestV")
  private static let taker: (any RequestTaker.Type)? =
    _typeByName("14StillwaterHTTP11RunProtocolC") as? any RequestTaker.Type

  /// Returns what is wrong, if requests cannot be stopped.
  static func install() -> String? {
    guard let requestType, let base = _typeByName("\(module)11URLProtocolC") else { return nil }
    let problem = "URLSession's protocols are not laid out as expected."
    func size<Value>(of _: Value.Type) -> Int { MemoryLayout<Value>.size }
    let methods = ["7canInit4withSbAA10URLRequestV_tFZ", "12startLoadingyyF"].compactMap {
      dlsym(dlopen(nil, RTLD_NOW), "$s\(module)11URLProtocolC\($0)")
    }
    // A program that links Foundation statically exports no symbols.
    guard methods.count == 2 else { return nil }
    guard _openExistential(requestType, do: size) == MemoryLayout<(AnyObject, Bool)>.size else {
      return problem
    }
    let hooks = StillwaterProtocolGuard(
      base: unsafeBitCast(base, to: UnsafeMutableRawPointer.self), canInit: methods[0],
      startLoading: methods[1], mayTake: { RequestGuard.mayLoad($0) },
      mayStart: { RequestGuard.mayStart($0) })
    for name in ["16_HTTPURLProtocolC", "15_FTPURLProtocolC", "21_WebSocketURLProtocolC"] {
      guard let type = _typeByName(module + name),
        stillwater_guard_protocol(unsafeBitCast(type, to: UnsafeMutableRawPointer.self), hooks)
      else { return problem }
    }
    registerOwnProtocols(beside: base)
    taker?.register()
    return nil
  }

  /// A process's first session does this. If that were in a run, fresh statics would undo it, and the shared session,
  /// which outlives the run, would be left with no protocol.
  private static func registerOwnProtocols(beside base: Any.Type) {
    let parts = ["_Wz", "_WZ"].compactMap { ending in
      SymbolTable.address(beside: base) {
        strstr($0, "URLSessionC17registerProtocols") != nil && String(cString: $0).hasSuffix(ending)
      }
    }
    guard parts.count == 2, let once = dlsym(dlopen(nil, RTLD_NOW), "swift_once") else { return }
    typealias Once =
      @convention(c) (UnsafeMutableRawPointer, UnsafeMutableRawPointer, UnsafeRawPointer?) -> Void
    unsafeBitCast(once, to: Once.self)(parts[0], parts[1], nil)
  }

  private static func mayLoad(_ address: UnsafeRawPointer) -> Bool {
    guard let run = Capture.currentRun, let requestType else { return true }
    func reflect<Value>(_: Value.Type) -> Mirror {
      Mirror(reflecting: address.load(as: Value.self))
    }
    let request = _openExistential(requestType, do: reflect)
    let url = request.descendant("url") as? URL
    if taker?.takesRequest(to: url) == true { return false }
    var isCancelling = false
    withoutCapture { isCancelling = isCancellingUnsentTask }
    if isCancelling { return true }
    withoutCapture { refuse(request, in: run) }
    return false
  }

  /// After a challenge, a session makes its own HTTP protocol for the retry, whichever protocol had
  /// the request, and never asks `canInit`.
  private static func mayStart(_ instance: UnsafeMutableRawPointer) -> Bool {
    guard let run = Capture.currentRun else { return true }
    withoutCapture {
      let object = Unmanaged<AnyObject>.fromOpaque(instance).takeUnretainedValue()
      let fields = sequence(first: Mirror(reflecting: object), next: \.superclassMirror)
        .flatMap(\.children)
      let request = fields.first { type(of: $0.value) == requestType }?.value
      refuse(Mirror(reflecting: request ?? ()), in: run)
    }
    return false
  }

  /// A session makes a protocol for that too, and it must for the task to end.
  private static var isCancellingUnsentTask: Bool {
    let task = "$s\(module)14URLSessionTaskC"
    let names = Thread.callStackReturnAddresses.compactMap {
      SymbolTable.name(at: $0.uintValue - 1)
    }
    return names.first { $0.hasPrefix(task + "6cancel") || $0.hasPrefix(task + "6resume") }?
      .hasPrefix(task + "6cancel") == true
  }

  /// A session asks twice about one request.
  private static func refuse(_ request: Mirror, in run: Run) {
    guard !run.scheduler.isStopped else { return }
    let method = request.descendant("httpMethod") as? String ?? "GET"
    let request = "\(method) \((request.descendant("url") as? URL)?.absoluteString ?? "")"
    // The session fails the request on a real queue that all sessions share. Cancelling the task
    // meanwhile, as a wind-down would, can deadlock that queue for good.
    if !Capture.controlsDispatch { run.ending.isIntact = false }
    run.stop(with: .escaped(.request(request), place: .usersCall))
  }
}
