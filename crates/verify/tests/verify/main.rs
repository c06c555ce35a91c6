mod agreement;
mod findings;
mod naive;
mod proofs;
