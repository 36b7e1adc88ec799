package verify

// Outcome is the former name of [Authenticity].
type Outcome = Authenticity

// Signer is the former name of [Directory].
type Signer = Directory
