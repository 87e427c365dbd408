import CInterpose
internal import CoreFoundation
import Foundation
import StillwaterRuntime

/// What a run has set in `UserDefaults`, over the process's own values. Keys and values are Core Foundation's objects.
final class Preferences {
  struct Key: Hashable {
    let app: NSString
    let name: NSString

    init(_ name: UnsafeMutableRawPointer, of app: UnsafeMutableRawPointer) {
      self.name = Unmanaged.fromOpaque(name).takeUnretainedValue()
      self.app = Unmanaged.fromOpaque(app).takeUnretainedValue()
    }
  }

  struct Change {
    /// See `UnsyncedChanges.nextNumber`.
    let number: Int
    let key: Key
    let value: AnyObject?
  }

  /// Oldest first, and only the last for each key.
  private(set) var unsynced: [Change] = []
  private var synced: [Key: AnyObject?] = [:]
  private var subjects: [NSString: NamedPoints.Subject] = [:]

  /// What it takes to make the real ones the same.
  var changes: [RealChange] {
    synced.map { .preference($0, $1, isSynced: true) }
      + unsynced.map { .preference($0.key, $0.value, isSynced: false) }
  }

  /// `nil` if the run has not set it, and `.some(nil)` if it has removed it.
  subscript(key: Key) -> AnyObject?? {
    unsynced.first { $0.key == key }.map(\.value) ?? synced[key]
  }

  /// What a search knows a key by, in any suite.
  func subject(of key: Key, in run: RunHandle) -> NamedPoints.Subject {
    subjects[key.name] = subjects[key.name] ?? run.model(NamedPoints.self).makeSubject()
    return subjects[key.name] ?? subject(of: key, in: run)
  }

  /// Returns a retained dictionary, with the real values too.
  func copyAll(of app: UnsafeMutableRawPointer) -> UnsafeMutableRawPointer {
    let values = stillwater_copy_real_defaults(app)
    let dictionary = Unmanaged<CFMutableDictionary>.fromOpaque(values).takeUnretainedValue()
    for case .preference(let key, let value, _) in changes where key.app == Key(app, of: app).app {
      if let value {
        CFDictionarySetValue(dictionary, address(of: key.name), address(of: value))
      } else {
        CFDictionaryRemoveValue(dictionary, address(of: key.name))
      }
    }
    return values
  }

  func set(_ change: Change) {
    unsynced = unsynced.filter { $0.key != change.key } + [change]
  }

  func sync(_ app: UnsafeMutableRawPointer) {
    let app = Key(app, of: app).app
    for change in unsynced where change.key.app == app { keep(change) }
    unsynced.removeAll { $0.key.app == app }
  }

  func keep(_ change: Change) {
    synced[change.key] = .some(change.value)
  }

  func dropUnsynced() {
    unsynced = []
  }

  /// Call it when the real ones have been made the same.
  func removeAll() {
    (unsynced, synced) = ([], [:])
  }

  func copy(from other: Preferences) {
    synced = other.synced
    for change in other.unsynced { keep(change) }
  }
}
