// StrictMath gives the same bits everywhere: here, a hash of each function over small, large and special numbers.

import java.util.Random;
import java.util.function.*;

public class Main {
    static final double[] SPECIAL = {
        0, -0.0, 1, -1, 0.5, 10, 22, 710.4, 1e22, Math.PI, Math.PI / 2, Double.MIN_VALUE, Double.MAX_VALUE, 1 / 0.0, Double.NaN,
    };

    static void show(String name, DoubleBinaryOperator function) {
        Random random = new Random(1);
        long hash = 0;
        for (int i = 0; i < 2000; i++) {
            double x = Math.scalb(random.nextDouble() - 0.5, i % 48 - 28), y = random.nextDouble() * 40 - 20;
            if (i < SPECIAL.length * SPECIAL.length) {
                x = SPECIAL[i % SPECIAL.length];
                y = SPECIAL[i / SPECIAL.length];
            }
            hash = hash * 31 + Double.doubleToLongBits(function.applyAsDouble(x, y));
        }
        System.out.println(name + " " + Long.toHexString(hash));
    }

    static void unary(String name, DoubleUnaryOperator function) {
        show(name, (x, y) -> function.applyAsDouble(x));
    }

    public static void main(String[] args) {
        // Math may differ in the last bit, but no more, even for a huge angle that is all but a multiple of pi.
        double angle = 0x1.81ae0dffa3b33p959, sine = StrictMath.sin(angle);
        System.out.println(Math.abs(Math.sin(angle) - sine) <= Math.ulp(sine));
        unary("sin", StrictMath::sin);
        unary("cos", StrictMath::cos);
        unary("tan", StrictMath::tan);
        unary("asin", StrictMath::asin);
        unary("acos", StrictMath::acos);
        unary("atan", StrictMath::atan);
        unary("sinh", StrictMath::sinh);
        unary("cosh", StrictMath::cosh);
        unary("tanh", StrictMath::tanh);
        unary("exp", StrictMath::exp);
        unary("expm1", StrictMath::expm1);
        unary("log", StrictMath::log);
        unary("log10", StrictMath::log10);
        unary("log1p", StrictMath::log1p);
        unary("cbrt", StrictMath::cbrt);
        show("atan2", StrictMath::atan2);
        show("hypot", StrictMath::hypot);
        show("pow", StrictMath::pow);
        show("remainder", StrictMath::IEEEremainder);
    }
}
