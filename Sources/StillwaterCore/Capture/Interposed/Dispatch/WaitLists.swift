#if INTERPOSED
  import CInterpose

  /// The parked steps that wait for each of several objects, in the order that they came.
  class WaitLists {
    unowned(unsafe) let run: Run
    private var lists: [UnsafeMutableRawPointer: [Waiter]] = [:]

    init(run: Run) {
      self.run = run
    }

    /// Ordered by who has waited longest, since addresses differ from run to run.
    final var awaitedObjects: [UnsafeMutableRawPointer] {
      lists.sorted { $0.value[0].agent < $1.value[0].agent }.map(\.key)
    }

    final func hasWaiters(_ object: UnsafeMutableRawPointer) -> Bool {
      lists[object] != nil
    }

    /// Parks the current step. Returns false if `deadline` came first.
    final func park(
      on object: UnsafeMutableRawPointer, reason: Waiter.Reason, until deadline: Int64
    ) -> Bool {
      guard deadline > run.now, let step: Step = run.currentStep else { return false }
      let waiter: Waiter = Waiter(for: step, reason: reason)
      lists[object, default: []].append(waiter)
      return run.park(waiter, until: deadline) { [unowned self, unowned waiter] in
        lists[object]?.removeAll { (other: Waiter) in other === waiter }
        if lists[object]?.isEmpty == true { lists[object] = nil }
      }
    }

    /// Returns false if nobody was waiting.
    final func wakeFirst(on object: UnsafeMutableRawPointer) -> Bool {
      guard let waiter: Waiter = lists[object]?.removeFirst() else { return false }
      if lists[object]?.isEmpty == true { lists[object] = nil }
      waiter.wake()
      return true
    }

    final func wakeAll(on object: UnsafeMutableRawPointer) {
      for waiter: Waiter in lists.removeValue(forKey: object) ?? [] {
        waiter.wake()
      }
    }
  }

  /// `DispatchSemaphore`. A signal goes straight to the first waiter, or else to the real count.
  final class Semaphores: WaitLists {
    func wait(for semaphore: UnsafeMutableRawPointer, until time: UInt64) -> Bool {
      run.offerTurn()
      if takePermit(from: semaphore) { return true }
      return park(on: semaphore, reason: .semaphore, until: run.instant(of: time))
    }

    func signal(_ semaphore: UnsafeMutableRawPointer) -> Bool {
      if wakeFirst(on: semaphore) { return true }
      run.dispatchModel?.loans.add(-1, .permit, of: semaphore)
      return false
    }

    func noticeRealSignals() -> Bool {
      var hasWoken: Bool = false
      for semaphore: UnsafeMutableRawPointer in awaitedObjects {
        if takePermit(from: semaphore) && wakeFirst(on: semaphore) { hasWoken = true }
      }
      return hasWoken
    }

    private func takePermit(from semaphore: UnsafeMutableRawPointer) -> Bool {
      guard stillwater_semaphore_try_wait(semaphore) else { return false }
      run.dispatchModel?.loans.add(1, .permit, of: semaphore)
      return true
    }
  }

  /// `NSCondition` and other condition variables.
  final class Conditions: WaitLists {
    func wait(for condition: UnsafeMutableRawPointer, until deadline: Int64) -> Bool {
      park(on: condition, reason: .condition, until: deadline)
    }

    func signal(_ condition: UnsafeMutableRawPointer, wakesAll: Bool) {
      if wakesAll { wakeAll(on: condition) } else { _ = wakeFirst(on: condition) }
    }
  }

  /// `DispatchGroup`, and through it `DispatchWorkItem.wait` and `notify`.
  final class Groups: WaitLists {
    private var notifications: [UnsafeMutableRawPointer: [Step]] = [:]

    var pendingNotifications: [Step] {
      notifications.values.joined().sorted { $0.agent < $1.agent }
    }

    func isAwaited(_ group: UnsafeMutableRawPointer) -> Bool {
      hasWaiters(group) || notifications[group] != nil
    }

    func wait(for group: UnsafeMutableRawPointer, until time: UInt64) -> Bool {
      run.offerTurn()
      if stillwater_group_is_empty(group) { return true }
      return park(on: group, reason: .group, until: run.instant(of: time))
    }

    func notify(_ step: Step, when group: UnsafeMutableRawPointer) {
      if notifications[group] == nil { stillwater_object_retain(group) }
      notifications[group, default: []].append(step)
      _ = releaseIfEmpty(group)
    }

    /// Returns whether anything was waiting for the group, and can now go on.
    func releaseIfEmpty(_ group: UnsafeMutableRawPointer) -> Bool {
      guard isAwaited(group), stillwater_group_is_empty(group) else { return false }
      wakeAll(on: group)
      guard let steps: [Step] = notifications.removeValue(forKey: group) else { return true }
      for step: Step in steps {
        if let lane: Lane = step.lane { run.postBlock(step, on: lane) }
      }
      stillwater_object_release(group)
      return true
    }

    func noticeRealLeaves() -> Bool {
      var hasReleased: Bool = false
      for group: UnsafeMutableRawPointer in awaitedObjects + notifications.keys {
        if releaseIfEmpty(group) { hasReleased = true }
      }
      return hasReleased
    }
  }
#endif
