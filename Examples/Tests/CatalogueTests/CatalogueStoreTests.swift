import Catalogue
import Foundation
import Testing

let server = URL(string: "https://pictures.test")!
let heron = Item(id: 1, title: "Heron", image: server.appendingPathComponent("1.png"))
let avocet = Item(id: 2, title: "Avocet", image: server.appendingPathComponent("2.png"))

/// The model has no queues and no time, so plain tests are all that it needs.
@Suite struct CatalogueStoreTests {
  var store = CatalogueStore()

  init() {
    store.merge([heron, avocet])
  }

  @Test func listsByTitle() {
    #expect(store.items == [avocet, heron])
  }

  @Test mutating func anItemReplacesTheOneWithItsID() {
    let renamed = Item(id: 1, title: "Grey heron", image: heron.image)
    store.merge([renamed])
    #expect(store.items == [avocet, renamed])
  }

  @Test func searchesInAnyLetterCase() {
    #expect(store.items(matching: "HER") == [heron])
  }
}
