package secret

// decoyWord is in every value of a decoy.
const decoyWord = "heeler-decoy"
