/** A class is a name and a defining loader. Two loaders over the same bytes make two classes, in two packages. */
public class Main {
    public static class Thing {
        static int instances;

        public Thing() {
            System.out.println("instance " + ++instances + " of its class");
        }
    }

    public static void main(String[] args) throws Exception {
        Class<?> twin = Units.open("src", Main.class.getClassLoader().getParent()).loadClass("Main$Thing");
        Object own = new Thing();
        Object other = twin.newInstance();
        System.out.println("same name: " + twin.getName().equals(Thing.class.getName()));
        System.out.println("equal: " + twin.equals(Thing.class));
        System.out.println("instances: " + twin.isInstance(own) + " " + (other instanceof Thing));
        System.out.println("assignable: " + Thing.class.isAssignableFrom(twin));
        for (Object object : new Object[] {other, new Thing[0], "text"}) {
            try {
                System.out.println((Thing) object);
            } catch (ClassCastException e) {
                System.out.println(e.getMessage().replaceAll("@[0-9a-f]+", "@HASH"));
            }
        }
        try {
            twin.getDeclaredField("instances").get(null);
        } catch (IllegalAccessException e) {
            System.out.println("its package is another");
        }
    }
}
