/// One line of a conversation.
package struct Message: Codable, Hashable, Sendable {
  /// Lets the server tell a retry from a new message.
  package let id: Int
  package let text: String
}
