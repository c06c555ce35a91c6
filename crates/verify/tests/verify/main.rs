mod agreement;
mod findings;
mod naive;
