import Foundation

/// Whether the tests were built with `--sanitize=thread`.
package let isThreadSanitizerOn = dlsym(dlopen(nil, RTLD_NOW), "__tsan_init") != nil
