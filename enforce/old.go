package enforce

// Request is the former name of [Attempt].
type Request = Attempt
