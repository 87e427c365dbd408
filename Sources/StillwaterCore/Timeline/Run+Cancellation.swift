import CInterpose
import StillwaterSearch

// `cancelAnywhere`: a decision before every step, for each task that may still be cancelled.
@available(Stillwater 1, *)
extension Run {
  /// Returns false if the task is running, but not in this run.
  func allowCancelling(_ pointer: UnsafeMutableRawPointer) -> Bool {
    guard let task: TaskStep = TaskStep.find(pointer), task.run === self else {
      return stillwater_task_is_finished(pointer)
    }
    let others: [TaskStep] = (cancellable ?? []).filter { (other: TaskStep) in other !== task }
    cancellable = others + [task]
    return true
  }

  func pickCancellation() -> Step? {
    guard var candidates: [TaskStep] = cancellable else { return nil }
    candidates.removeAll(where: \.isFinished)
    defer { cancellable = candidates.isEmpty ? nil : candidates }
    for (index, task) in candidates.enumerated() {
      var option: Option = Option(agent: task.agent, parent: task.parentAgent, step: 0)
      if decide(.cancellation, count: 2, options: &option) == 1 {
        candidates.remove(at: index)
        return task.makeCancellation()
      }
    }
    return nil
  }
}

@available(Stillwater 1, *)
extension TaskStep {
  /// A step that cancels this task, and so runs its cancellation handlers.
  func makeCancellation() -> Step {
    Cancellation(of: self)
  }
}

@available(Stillwater 1, *)
private final class Cancellation: Step {
  private let target: TaskStep

  init(of target: TaskStep) {
    self.target = target
    super.init(in: target.run)
  }

  override func perform() {
    guard !target.isFinished else { return }
    // A handler may block, and the task may finish in the meantime.
    let task: AnyObject = Unmanaged<AnyObject>.fromOpaque(target.task).takeUnretainedValue()
    withExtendedLifetime(task) { stillwater_cancel_task(target.task) }
  }

  override var name: String? { "search" }
  override var place: Place { .text("cancels \(target.name ?? "a task")") }
}
