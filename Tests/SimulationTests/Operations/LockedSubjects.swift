import Foundation
import Synchronization

// Each subject is correct unless it `isBroken`.

final class LRUCache: Sendable {
  let isBroken: Bool
  private let state = Mutex<(values: Set<Int>, order: [Int])>(([], []))

  init(isBroken: Bool) { self.isBroken = isBroken }

  func put(_ key: Int) {
    state.withLock { state in
      state.values.insert(key)
      state.order = state.order.filter { $0 != key } + [key]
      if state.order.count > 2 { state.values.remove(state.order.removeFirst()) }
    }
  }

  func get(_ key: Int) -> Bool {
    let wasThere = isBroken && state.withLock { $0.values.contains(key) }
    return state.withLock { state in
      guard wasThere || state.values.contains(key) else { return false }
      state.order = state.order.filter { $0 != key } + [key]
      return true
    }
  }

  func remove(_ key: Int) {
    state.withLock { $0 = ($0.values.subtracting([key]), $0.order.filter { $0 != key }) }
  }
}

final class Registry: Sendable {
  struct Taken: Error, Equatable {}

  let isBroken: Bool
  private let names = Mutex<Set<String>>([])
  private let size = Mutex(0)

  init(isBroken: Bool) { self.isBroken = isBroken }

  var count: Int { isBroken ? size.withLock(\.self) : names.withLock(\.count) }

  func claim(_ name: String) throws {
    guard names.withLock({ $0.insert(name).inserted }) else { throw Taken() }
    size.withLock { $0 += 1 }
  }
}

final class BlockingSemaphore: @unchecked Sendable {
  let isBroken: Bool
  private let condition = NSCondition()
  private var permits = 0

  init(isBroken: Bool) { self.isBroken = isBroken }

  func wait() {
    condition.withLock {
      if isBroken && permits <= 0 { condition.wait() }
      while !isBroken && permits <= 0 { condition.wait() }
      permits -= 1
    }
  }

  func signal() {
    condition.withLock {
      permits += 1
      condition.signal()
    }
  }
}

/// Stands for an atomic, which is a point only under the command.
final class Word<Value: Equatable & Sendable>: Sendable {
  private let value: Mutex<Value>

  init(_ value: Value) { self.value = Mutex(value) }

  func load() -> Value { value.withLock(\.self) }
  func store(_ new: Value) { value.withLock { $0 = new } }

  func replace(_ old: Value, with new: Value) -> Bool {
    value.withLock { value in
      defer { if value == old { value = new } }
      return value == old
    }
  }
}

final class LockFreeStack: Sendable {
  final class Node: Equatable, Sendable {
    let value: Int
    let next: Node?

    init(_ value: Int, next: Node?) { (self.value, self.next) = (value, next) }
    static func == (left: Node, right: Node) -> Bool { left === right }
  }

  let isBroken: Bool
  private let top = Word<Node?>(nil)

  init(isBroken: Bool) { self.isBroken = isBroken }

  func push(_ value: Int) {
    var old = top.load()
    var node = Node(value, next: old)
    while !top.replace(old, with: node) {
      old = top.load()
      if !isBroken { node = Node(value, next: old) }
    }
  }

  func pop() -> Int? {
    while let node = top.load() {
      if top.replace(node, with: node.next) { return node.value }
    }
    return nil
  }
}

final class LockFreeQueue: Sendable {
  let isBroken: Bool
  private let slots = (0..<20).map { _ in Word<Int?>(nil) }
  private let (head, tail) = (Word(0), Word(0))

  init(isBroken: Bool) { self.isBroken = isBroken }

  func enqueue(_ value: Int) {
    while true {
      let index = tail.load()
      // A slot that is claimed before it is filled hides the later ones.
      if isBroken && tail.replace(index, with: index + 1) { return slots[index].store(value) }
      guard !isBroken else { continue }
      let isMine = slots[index].replace(nil, with: value)
      _ = tail.replace(index, with: index + 1)
      if isMine { return }
    }
  }

  func dequeue() -> Int? {
    while case let index = head.load(), let value = slots[index].load() {
      if head.replace(index, with: index + 1) { return value }
    }
    return nil
  }
}

final class Memo: Sendable {
  let isBroken: Bool
  private let values = Mutex<[Int: Int]>([:])

  init(isBroken: Bool) { self.isBroken = isBroken }

  func value(for key: Int, orElse fresh: Int) -> Int {
    if let known = values.withLock({ $0[key] }) { return known }
    return values.withLock { values in
      if isBroken || values[key] == nil { values[key] = fresh }
      return values[key] ?? fresh
    }
  }
}
