package clinit.system;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a class whose static methods are the code of methods of the real framework: of its natives, of its services'
 * AIDL interfaces, and of the methods that Android adds to Java's classes.
 *
 * <p>One method here serves every API level, because it is bound loosely:
 *
 * <ul>
 *   <li>The name is the framework's, less a native's mark: {@code nativeRead}, {@code native_read}, {@code nRead} and
 *       {@code readNative} are all {@code read}. A constructor is {@code construct}, and an initialiser
 *       {@code initializeClass}.
 *   <li>Each parameter takes the next argument of its type, the receiver being the first. Other arguments are dropped. A
 *       {@code long} also takes an {@code int}, {@code Object} any reference, and {@link Call} the whole call.
 *   <li>Of the overloads that fit, the one with the most parameters is taken.
 *   <li>Where the method here returns nothing and the framework's returns a status, that is zero or true.
 *   <li>A method named {@code other} serves the natives and AIDL methods that have none of their own.
 * </ul>
 *
 * <p>Whatever has no code throws, and says that it is clinit that lacks it. A method that has bytecode keeps it, unless
 * ours is marked {@link Replaces}.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface Implements {
    /** The binary names of the classes or interfaces. */
    String[] value();

    /** The methods for which there is nothing to do here, native or not. They return zero, false or null. */
    String[] ignoring() default {};

    int from() default 0;

    int to() default Integer.MAX_VALUE;
}
