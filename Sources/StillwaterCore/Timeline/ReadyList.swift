import Foundation
import StillwaterSearch

/// The steps that may go next, oldest first.
///
/// A strategy reads `options` in place, so a decision copies nothing.
@available(Stillwater 1, *)
struct ReadyList: ~Copyable {
  private var allOptions: UnsafeMutablePointer<Option>
  private var allSteps: UnsafeMutablePointer<Step?>
  private var capacity: Int = 16
  private var head: Int = 4
  private(set) var count: Int = 0

  init() {
    allOptions = Self.allocateOptions(capacity)
    allSteps = Self.allocateSteps(capacity)
  }

  // Steps that are still here belong to a failed run, which is never freed.
  deinit {
    free(allOptions)
    free(allSteps)
  }

  var options: UnsafeMutablePointer<Option> { allOptions + head }

  var steps: [Step] {
    (0..<count).compactMap { (index: Int) -> Step? in allSteps[head + index] }
  }

  mutating func append(_ step: Step) {
    if head + count == capacity { makeRoom() }
    store(step, at: head + count)
  }

  mutating func prepend(_ step: Step) {
    if head == 0 { makeRoom() }
    head -= 1
    store(step, at: head)
  }

  mutating func remove(at index: Int) -> Step {
    let step: Step = allSteps[head + index]!
    allSteps[head + index] = nil
    count -= 1
    if index <= count - index {
      if index > 0 { move(from: head, to: head + 1, count: index, clearing: head) }
      head += 1
    } else {
      move(from: head + index + 1, to: head + index, count: count - index, clearing: head + count)
    }
    if count == 0 { head = 4 }
    step.isReady = false
    return step
  }

  /// Searches from the newest, which is where a step that is taken back nearly always is.
  mutating func remove(_ step: Step) {
    var index: Int = count - 1
    while allOptions[head + index].step != step.serial {
      index -= 1
    }
    _ = remove(at: index)
  }

  private mutating func store(_ step: Step, at slot: Int) {
    allOptions[slot] = Option(agent: step.agent, parent: step.parentAgent, step: step.serial)
    allSteps[slot] = step
    count += 1
    step.isReady = true
  }

  private func move(from source: Int, to target: Int, count: Int, clearing vacated: Int) {
    memmove(allOptions + target, allOptions + source, count * MemoryLayout<Option>.stride)
    memmove(allSteps + target, allSteps + source, count * MemoryLayout<Step?>.stride)
    memset(allSteps + vacated, 0, MemoryLayout<Step?>.stride)
  }

  private mutating func makeRoom() {
    capacity = 3 * count + 64
    let newHead: Int = capacity / 8
    let options: UnsafeMutablePointer<Option> = Self.allocateOptions(capacity)
    let steps: UnsafeMutablePointer<Step?> = Self.allocateSteps(capacity)
    memcpy(options + newHead, allOptions + head, count * MemoryLayout<Option>.stride)
    memcpy(steps + newHead, allSteps + head, count * MemoryLayout<Step?>.stride)
    free(allOptions)
    free(allSteps)
    allOptions = options
    allSteps = steps
    head = newHead
  }

  private static func allocateOptions(_ count: Int) -> UnsafeMutablePointer<Option> {
    calloc(count, MemoryLayout<Option>.stride).assumingMemoryBound(to: Option.self)
  }

  /// Zeroed, so that every slot starts as `nil`.
  private static func allocateSteps(_ count: Int) -> UnsafeMutablePointer<Step?> {
    calloc(count, MemoryLayout<Step?>.stride).assumingMemoryBound(to: Step?.self)
  }
}
