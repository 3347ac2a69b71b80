// Asking for one member by name resolves only that member's types. Asking for all of them resolves all.
class Gone {}

class Base {
    public int inherited = 1;

    public Gone lost;

    public String greet(String name) {
        return "hello " + name;
    }
}

class Target extends Base {
    private Gone gone;
    private int count = 2;

    Target() {}

    Target(Gone gone) {}

    public void use(Gone gone) {}

    private String secret() {
        return "secret";
    }
}

public class Main {
    public static void main(String[] args) throws Exception {
        Object target = Target.class.newInstance();
        System.out.println(Target.class.getDeclaredConstructor());
        System.out.println(Target.class.getDeclaredField("count"));
        System.out.println(Target.class.getField("inherited").get(target));
        System.out.println(Target.class.getDeclaredMethod("secret"));
        System.out.println(Target.class.getMethod("greet", String.class).invoke(target, "you"));
        System.out.println(Target.class.getMethod("hashCode"));
        try {
            Target.class.getMethod("secret");
        } catch (NoSuchMethodException e) {
            System.out.println("secret is not public");
        }
        try {
            Target.class.getDeclaredMethods();
        } catch (NoClassDefFoundError e) {
            System.out.println(e.getMessage());
        }
    }
}
