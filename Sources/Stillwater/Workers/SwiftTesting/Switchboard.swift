#if INTERPOSED
  import Foundation
  import StillwaterRuntime
  import StillwaterWorkers
  import Synchronization
  import Testing

  /// Passes each errand of a worker through the gates of its suites and its test, to that of its case.
  final class Switchboard: Sendable {
    struct Name: Hashable {
      let test: Test.ID
      /// `nil` for a suite, and for a test as a whole.
      let arguments: String?
    }

    /// A suite or a test that has begun. Its fields belong to the switchboard's lock.
    final class Scope: @unchecked Sendable {
      fileprivate let name: Name
      fileprivate let outer: Scope?
      /// The keys of a parameterized test's cases.
      fileprivate let cases: Set<String>?
      /// Whether a trait of the user's is around it. That may hold a lock, so it ends before a test outside it begins.
      fileprivate let isExclusive: Bool
      fileprivate var isClosed: Bool = false

      fileprivate init(name: Name, outer: Scope?, cases: Set<String>?, isExclusive: Bool) {
        (self.name, self.outer, self.cases, self.isExclusive) = (name, outer, cases, isExclusive)
      }

      fileprivate var isOpen: Bool { !isClosed && outer?.isOpen != false }
    }

    private struct State {
      var ids: [String: Test.ID] = [:]
      /// An errand that has yet to reach its case.
      var pending: Errand?
      var waiting: [Name: (scope: Scope?, gate: UnsafeContinuation<Errand?, Never>)] = [:]
      var scopes: [Name: Scope] = [:]
      var isPlanned: Bool = false
      var isFinishing: Bool = false

      /// The gates that the pending errand must pass, from its case outwards.
      var path: [Name] {
        guard let key = pending?.key, let id = ids[key.test] else { return [] }
        return [Name(test: id, arguments: key.arguments)]
          + sequence(first: id, next: \.parent).map { Name(test: $0, arguments: nil) }
      }
    }

    /// How long an errand waits for a test that a trait has skipped only here, as one whose `prepare` threw.
    private static let patience: DispatchTimeInterval = .seconds(5)
    /// On a busy machine that may not be enough. So a worker that is still computing gets it again, this many times.
    private static let extensions: Int = 12
    /// A worker that is computing uses more than this many nanoseconds of processor time in one wait.
    private static let leastProgress: Int64 = 20_000_000
    private static let unreachable: String = "one of its traits kept it from beginning in a worker"

    private let state: Mutex<State> = Mutex(State())

    func register(_ test: Test) {
      let key = test.key
      state.withLock { $0.ids[key] = test.id }
    }

    /// With `nil`, ends every suite.
    func take(_ errand: Errand?) {
      state.withLock { state in
        (state.pending, state.isFinishing) = (errand, errand == nil)
        let path = state.path
        let left = state.scopes.values.filter { $0.isExclusive && !path.contains($0.name) }
        for scope in left { scope.isClosed = true }
        if state.isFinishing || !left.isEmpty {
          for (name, waiter) in state.waiting
          where state.isFinishing || waiter.scope?.isOpen == false {
            state.waiting.removeValue(forKey: name)?.gate.resume(returning: nil)
          }
        }
        guard let errand, !Self.refuseUnknownCase(in: &state) else { return }
        watch(errand)
        for name in path {
          guard let waiter = state.waiting.removeValue(forKey: name) else { continue }
          if name.arguments != nil { state.pending = nil }
          waiter.gate.resume(returning: errand)
        }
      }
    }

    /// Returns `nil` when `scope` is to end.
    func awaitErrand(for name: Name, within scope: Scope?) async -> Errand? {
      await withUnsafeContinuation { gate in
        state.withLock { state in
          state.isPlanned = true
          guard !state.isFinishing, scope?.isOpen != false else {
            return gate.resume(returning: nil)
          }
          guard state.path.contains(name) else {
            state.waiting[name] = (scope, gate)
            return
          }
          gate.resume(returning: name.arguments == nil ? state.pending : state.pending.take())
        }
      }
    }

    /// Returns `nil` if the errand is for a case that the test does not have here.
    func open(_ name: Name, within outer: Scope?, cases: Set<String>?, isExclusive: Bool) -> Scope?
    {
      let scope = Scope(name: name, outer: outer, cases: cases, isExclusive: isExclusive)
      return state.withLock { state in
        if isExclusive || cases != nil { state.scopes[name] = scope }
        guard Self.refuseUnknownCase(in: &state) else { return scope }
        state.scopes[name] = nil
        return nil
      }
    }

    /// For a scope in which nothing waits.
    func close(_ scope: Scope?) {
      state.withLock { _ in scope?.isClosed = true }
    }

    func noteEnd(of scope: Scope) {
      state.withLock { state in
        state.scopes[scope.name] = nil
        if scope.isOpen && state.path.contains(scope.name) {
          Self.refuse(Self.unreachable, in: &state)
        }
      }
    }

    /// Swift Testing has nothing more to run.
    func giveUp() {
      state.withLock { Self.refuse(Self.unreachable, in: &$0) }
    }

    private func watch(_ errand: Errand, extensionsLeft: Int = extensions) {
      let processorTime = ProcessorStopwatch()
      DispatchQueue.global().asyncAfter(deadline: .now() + Self.patience) { [self, weak errand] in
        state.withLock { state in
          guard let errand, state.pending === errand else { return }
          // Planning, and a trait of the user's, may take as long as they like.
          let isBusy =
            !state.isPlanned || state.path.contains { state.scopes[$0]?.isExclusive == true }
          if isBusy {
            watch(errand)
          } else if extensionsLeft > 0 && processorTime.nanoseconds > Self.leastProgress {
            watch(errand, extensionsLeft: extensionsLeft - 1)
          } else {
            Self.refuse(Self.unreachable, in: &state)
          }
        }
      }
    }

    private static func refuseUnknownCase(in state: inout State) -> Bool {
      guard let key = state.pending?.key, let id = state.ids[key.test],
        state.scopes[Name(test: id, arguments: nil)]?.cases?.contains(key.arguments) == false
      else { return false }
      refuse("its arguments are different in each process", in: &state)
      return true
    }

    private static func refuse(_ reason: String, in state: inout State) {
      guard let errand = state.pending.take() else { return }
      errand.conclude(.cannotRun(reason))
      errand.end()
    }
  }
#endif
