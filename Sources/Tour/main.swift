import Foundation
import Stillwater

actor Counter {
  var v = 0
  func get() -> Int { v }
  func set(_ n: Int) { v = n }
}
struct Lost: Error {}
func inc(_ c: Counter) async {
  let v = await c.get()
  await c.set(v + 1)
}
print(
  await Explorer(.fifo).run { sim in
    try await Task.sleep(for: .seconds(3600))
    print(Date(), sim.elapsed)
    DispatchQueue.main.asyncAfter(deadline: .now() + 1) { print("x") }
    Task(name: "hi") { try await Task.sleep(for: .seconds(5)) }
  })
print(
  await Explorer().run { @Sendable sim in
    let c = Counter()
    let a = Task { await inc(c) }
    await Task.yield()
    await Task.yield()
    await Task.yield()
    let b = Task { await inc(c) }
    await a.value
    await b.value
    if await c.get() != 2 { throw Lost() }
  })
print(
  await Explorer().run { sim in
    let q = DispatchQueue(label: "bg")
    q.sync {
      DispatchQueue.main.sync {}
    }
  })
print(
  await Explorer().run { sim in
    await withCheckedContinuation { (c: CheckedContinuation<Void, Never>) in
      _ = Unmanaged.passRetained([c] as AnyObject)
    }
  })
