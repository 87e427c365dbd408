// One import gives a test the stubs and everything that they are used with.
@_exported import Foundation
@_exported import Stillwater

#if canImport(FoundationNetworking)
  @_exported import FoundationNetworking
#endif
