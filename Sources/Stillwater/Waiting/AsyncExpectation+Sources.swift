import Foundation
import Observation

// Expectations that fulfil themselves.
@available(Stillwater 1, *)
extension AsyncExpectation {
  /// Makes an expectation that each post of a notification fulfils, from now on.
  ///
  /// Only posts by `object` count, if one is given, and only those that `isMatch` accepts. Posts
  /// beyond `count` are ignored, and so are those of another test's simulation.
  public convenience init(
    notification name: Notification.Name, object: AnyObject? = nil,
    center: NotificationCenter = .default, count: Int = 1, inverted: Bool = false,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    where isMatch: @escaping @Sendable (Notification) -> Bool = { _ in true }
  ) {
    self.init(
      name.rawValue, count: count, inverted: inverted, fileID: fileID, filePath: filePath,
      line: line)
    // Foundation on Linux matches an object only if it is an `NSObject`.
    let sender: Sender? = object.map(Sender.init)
    nonisolated(unsafe) let observer: any NSObjectProtocol = center.addObserver(
      forName: name, object: nil, queue: nil
    ) { [weak self] (notification: Notification) in
      guard let self, !owner.isCalledByStranger, sender?.posted(notification) != false else {
        return
      }
      if isMatch(notification) { addFulfilment(at: origin) }
    }
    onRelease { center.removeObserver(observer) }
  }

  /// Makes an expectation that the next change to a property of an `@Observable` object fulfils.
  ///
  /// Observation tells of a change just before it is made. So to read the new value after the wait,
  /// be in a simulation or on the object's actor.
  public convenience init<Subject: Observable, Value>(
    changeOf property: KeyPath<Subject, Value>, on subject: Subject, inverted: Bool = false,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    self.init(
      "a change to \(Subject.self)", inverted: inverted, fileID: fileID, filePath: filePath,
      line: line)
    withObservationTracking {
      _ = subject[keyPath: property]
    } onChange: { [weak self] in
      guard let self else { return }
      addFulfilment(at: origin)
    }
  }
}

/// The object whose notifications are wanted, which is not kept alive.
@available(Stillwater 1, *)
private struct Sender: @unchecked Sendable {
  private weak var object: AnyObject?

  init(_ object: AnyObject) {
    self.object = object
  }

  func posted(_ notification: Notification) -> Bool {
    guard let object, let poster: Any = notification.object else { return false }
    return poster as AnyObject === object
  }
}
