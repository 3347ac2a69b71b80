// Counts the primes below its argument by their last digit. The argument sets the length of the run.
var byLastDigit = {};
candidates: for (var n = 2; n < Number(arguments[0]); n++) {
    for (var divisor = 2; divisor * divisor <= n; divisor++) {
        if (n % divisor == 0) continue candidates;
    }
    var digit = String(n).match(/.$/)[0];
    byLastDigit[digit] = (byLastDigit[digit] || 0) + 1;
}
print(JSON.stringify(byLastDigit));
