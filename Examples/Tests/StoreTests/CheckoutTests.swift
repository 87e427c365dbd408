import Foundation
import Stillwater
import Store
import Testing

private final class DelegateSpy: CheckoutDelegate {
  let willCharge = Spy<Int, Void>("willCharge")
  let didFinish = Spy<(product: String, isPaid: Bool), Void>("didFinish")

  func checkoutWillCharge(cents: Int) { willCharge(cents) }
  func checkoutDidFinish(product: String, isPaid: Bool) { didFinish((product, isPaid)) }
}

private struct Declined: Error {}

@MainActor @Suite struct CheckoutTests {
  @Test func tellsItsDelegateOfADeclinedCard() async {
    await simulate { sim in
      let charge = AsyncSpy<Int, Void>("charge", throwing: Declined(), after: .seconds(20))
      let delegate = DelegateSpy()
      let checkout = Checkout(charge: charge.callAsFunction)
      checkout.delegate = delegate

      checkout.buy("atlas", cents: 999)
      await sim.advance(by: .seconds(20))

      expectCallOrder(delegate.willCharge.call(with: 999), charge.anyCall)
      delegate.didFinish.expectCalled(with: (product: "atlas", isPaid: false), times: 1)
    }
  }

  @Test func postsANotificationForAPurchase() async {
    await simulate { _ in
      let charge = AsyncSpy<Int, Void>("charge", returning: (), after: .seconds(20))
      let checkout = Checkout(charge: charge.callAsFunction)
      let posted = AsyncExpectation(notification: Checkout.didPurchase, object: checkout) {
        $0.userInfo?["product"] as? String == "atlas"
      }

      checkout.buy("atlas", cents: 999)
      await posted.wait(timeout: .seconds(30))
    }
  }
}
