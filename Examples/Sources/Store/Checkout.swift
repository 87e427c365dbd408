import Foundation

/// Hears how a purchase goes.
@MainActor public protocol CheckoutDelegate: AnyObject {
  /// The card is about to be charged.
  func checkoutWillCharge(cents: Int)
  /// The purchase is over.
  func checkoutDidFinish(product: String, isPaid: Bool)
}

/// Charges for a product, and tells its delegate and the rest of the app.
@MainActor public final class Checkout {
  /// Posted after a purchase has been paid for. The product is under `"product"` in `userInfo`.
  public nonisolated static let didPurchase: Notification.Name = Notification.Name("didPurchase")

  /// Who is told of each step.
  public weak var delegate: (any CheckoutDelegate)?
  private let center: NotificationCenter
  private let charge: @Sendable (_ cents: Int) async throws -> Void

  /// Makes a checkout that takes payment with `charge`.
  public init(
    center: NotificationCenter = .default,
    charge: @escaping @Sendable (_ cents: Int) async throws -> Void
  ) {
    self.center = center
    self.charge = charge
  }

  /// Starts a purchase.
  public func buy(_ product: String, cents: Int) {
    Task {
      delegate?.checkoutWillCharge(cents: cents)
      let isPaid: Bool = (try? await charge(cents)) != nil
      delegate?.checkoutDidFinish(product: product, isPaid: isPaid)
      if isPaid {
        center.post(name: Self.didPurchase, object: self, userInfo: ["product": product])
      }
    }
  }
}
