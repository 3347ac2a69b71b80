package android.os;

import clinit.Api;
import clinit.Device;

/** The device, which says that it is clinit. */
public class Build {
    public static final String UNKNOWN = "unknown";
    public static final String BOARD = "clinit";
    public static final String BOOTLOADER = UNKNOWN;
    public static final String BRAND = "clinit";
    public static final String DEVICE = "clinit";
    public static final String DISPLAY = "clinit";
    public static final String HARDWARE = "clinit";
    public static final String HOST = UNKNOWN;
    public static final String ID = "clinit";
    public static final String MANUFACTURER = "clinit";
    public static final String MODEL = "clinit";
    public static final String PRODUCT = "clinit";
    public static final String SERIAL = UNKNOWN;
    public static final String TAGS = "release-keys";
    public static final String TYPE = "user";
    public static final String USER = UNKNOWN;
    public static final String FINGERPRINT = "clinit/clinit/clinit:" + VERSION.RELEASE + "/clinit/1:user/release-keys";
    public static final String CPU_ABI = Device.abi();
    public static final String CPU_ABI2 = "";
    @Api(from = 21) public static String[] SUPPORTED_ABIS;
    @Api(from = 21) public static String[] SUPPORTED_32_BIT_ABIS;
    @Api(from = 21) public static String[] SUPPORTED_64_BIT_ABIS;

    static {
        listAbis();
    }

    @Api(to = 20, as = "listAbis")
    private static void listNoAbis() {}

    @Api(from = 21)
    private static void listAbis() {
        SUPPORTED_ABIS = new String[] {CPU_ABI};
        SUPPORTED_32_BIT_ABIS = new String[0];
        SUPPORTED_64_BIT_ABIS = new String[] {CPU_ABI};
    }

    public static class VERSION {
        private static final String RELEASES_FROM_14 =
                "4.0 4.0.3 4.1 4.2 4.3 4.4 4.4W 5.0 5.1 6.0 7.0 7.1 8.0.0 8.1.0 9 10 11 12 12 13 14 15 16";

        public static final int SDK_INT = Device.api();
        public static final String SDK = Integer.toString(SDK_INT);
        public static final String RELEASE = RELEASES_FROM_14.split(" ")[SDK_INT - 14];
        public static final String CODENAME = "REL";
        public static final String INCREMENTAL = "1";
        @Api(from = 23) public static final int PREVIEW_SDK_INT = 0;
    }

    public static class VERSION_CODES {
        public static final int CUR_DEVELOPMENT = 10000;
        public static final int BASE = 1;
        public static final int BASE_1_1 = 2;
        public static final int CUPCAKE = 3;
        public static final int DONUT = 4;
        public static final int ECLAIR = 5;
        public static final int ECLAIR_0_1 = 6;
        public static final int ECLAIR_MR1 = 7;
        public static final int FROYO = 8;
        public static final int GINGERBREAD = 9;
        public static final int GINGERBREAD_MR1 = 10;
        public static final int HONEYCOMB = 11;
        public static final int HONEYCOMB_MR1 = 12;
        public static final int HONEYCOMB_MR2 = 13;
        public static final int ICE_CREAM_SANDWICH = 14;
        @Api(from = 15) public static final int ICE_CREAM_SANDWICH_MR1 = 15;
        @Api(from = 16) public static final int JELLY_BEAN = 16;
        @Api(from = 17) public static final int JELLY_BEAN_MR1 = 17;
        @Api(from = 18) public static final int JELLY_BEAN_MR2 = 18;
        @Api(from = 19) public static final int KITKAT = 19;
        @Api(from = 20) public static final int KITKAT_WATCH = 20;
        @Api(from = 21) public static final int LOLLIPOP = 21;
        @Api(from = 22) public static final int LOLLIPOP_MR1 = 22;
        @Api(from = 23) public static final int M = 23;
        @Api(from = 24) public static final int N = 24;
        @Api(from = 25) public static final int N_MR1 = 25;
        @Api(from = 26) public static final int O = 26;
        @Api(from = 27) public static final int O_MR1 = 27;
        @Api(from = 28) public static final int P = 28;
        @Api(from = 29) public static final int Q = 29;
        @Api(from = 30) public static final int R = 30;
        @Api(from = 31) public static final int S = 31;
        @Api(from = 32) public static final int S_V2 = 32;
        @Api(from = 33) public static final int TIRAMISU = 33;
        @Api(from = 34) public static final int UPSIDE_DOWN_CAKE = 34;
        @Api(from = 35) public static final int VANILLA_ICE_CREAM = 35;
        @Api(from = 36) public static final int BAKLAVA = 36;
    }
}
