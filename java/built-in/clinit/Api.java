package clinit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The API levels that have a class or member. At any other it is dropped before the class is defined, so reflection and
 * linking fail as they do on a device. Without this annotation, every level has it.
 */
@Retention(RetentionPolicy.CLASS)
@Target({ElementType.TYPE, ElementType.FIELD, ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface Api {
    int from() default 0;

    int to() default Integer.MAX_VALUE;

    /**
     * The member's name at these levels. It lets one field have several types, and one method several bodies. Only the
     * declaring class may use the name in the source; others use the member of the same type that bears this name.
     */
    String as() default "";

    /** Whether only our own code has the member, so that reflection does not show it. */
    boolean helper() default false;

    /** The same up to this level, after which the real class has the member too. */
    int helperTo() default 0;
}
