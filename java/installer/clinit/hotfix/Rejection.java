package clinit.hotfix;

/** Why a patch must not be used. */
final class Rejection extends Exception {
    private static final long serialVersionUID = 1;

    Rejection(String reason) {
        super(reason);
    }
}
