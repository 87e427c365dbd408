#if INTERPOSED
  import Foundation
  import Stillwater
  import Synchronization
  import TestSupport
  import Testing

  private final class Guarded: Sendable {
    private let lock = NSLock()

    func perform(_ body: () -> Void) {
      lock.lock()
      defer { lock.unlock() }
      body()
    }
  }

  private final class Vault: Sendable {
    static let registry = NSLock()
    let (spare, latch, state) = (NSLock(), NSLock(), Guarded())
    let count = Mutex(0)

    func takeTwice(_ name: String) {
      switch name {
      case "Vault.latch": latch.withLock { latch.withLock {} }
      case "Vault.count": count.withLock { _ in count.withLock { _ in } }
      case "Vault.state.lock": state.perform { state.perform {} }
      case "Vault.registry": Self.registry.withLock { Self.registry.withLock {} }
      default:
        let local = NSLock()
        local.withLock { local.withLock {} }
      }
    }
  }

  @Suite(.enabled(if: isPlainDebugBuild)) struct LockNameTests {
    @Test(arguments: ["Vault.latch", "Vault.count", "Vault.state.lock", "Vault.registry", "lock 1"])
    func aLockGoesByWhatHoldsIt(name: String) async {
      let text = await failure { _ in Vault().takeTwice(name) }?.text ?? ""
      #expect(text.contains("holds \(name), waits for \(name) "), "\(text)")
    }

    @Test func aLibrarysObjectThatHasItTooDoesNotHideItsHolder() async {
      let failure = await failure { _ in
        let vault = Vault()
        let make = { ManagedBuffer<Guarded, Int>.create(minimumCapacity: 0) { _ in vault.state } }
        withExtendedLifetime((make(), make(), make(), make(), make(), make(), make(), make())) {
          vault.takeTwice("Vault.state.lock")
        }
      }
      #expect(failure?.text.contains("holds Vault.state.lock") == true, "\(failure?.text ?? "")")
    }
  }
#endif
