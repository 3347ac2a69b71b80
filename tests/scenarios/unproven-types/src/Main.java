/**
 * Where a class is missing, ART's verifier takes types on trust, so bad code can pass any object off as any other and
 * corrupt the runtime. clinit checks such a use when it runs.
 */
public class Main {
    static class Account {
        long balance;
    }

    static Missing launder(Missing anything) {
        return anything;
    }

    static long balanceOf(Account account) {
        return account.balance;
    }

    public static void main(String[] args) {
        try {
            steal(null);
        } catch (NullPointerException e) {
            System.out.println("null passes");
        }
        try {
            steal(new Stranger());
        } catch (VerifyError e) {
            System.out.println(e);
        }
    }

    static void steal(Stranger stranger) {
        System.out.println(balanceOf(launder(stranger)));
    }
}
