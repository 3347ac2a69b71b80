import java.io.*;
import java.math.BigInteger;
import java.security.*;
import java.security.spec.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** On the JVM it runs with Bouncy Castle first, as a device has it. Under clinit, with Android's providers. */
public class Crypto {
    public static void main(String[] args) throws Exception {
        if (Security.getProvider("BC") == null) {
            Security.insertProviderAt((Provider) Class.forName("org.bouncycastle.jce.provider.BouncyCastleProvider").newInstance(), 1);
            KeyStore store = KeyStore.getInstance("BKS");
            store.load(null, null);
            store.setKeyEntry("key", new SecretKeySpec(new byte[] {1, 2, 3}, "AES"), "inner".toCharArray(), null);
            store.store(new FileOutputStream("store.bks"), "outer".toCharArray());
        }
        KeyStore store = KeyStore.getInstance("BKS");
        store.load(new FileInputStream("store.bks"), "outer".toCharArray());
        print(store.getKey("key", "inner".toCharArray()).getEncoded());
        try {
            store.load(new FileInputStream("store.bks"), "wrong".toCharArray());
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }

        BigInteger modulus = BigInteger.ONE.shiftLeft(511).nextProbablePrime().multiply(BigInteger.valueOf(3).shiftLeft(511).nextProbablePrime());
        encrypt(Cipher.getInstance("RSA"), KeyFactory.getInstance("RSA").generatePublic(new RSAPublicKeySpec(modulus, BigInteger.valueOf(65537))), null);
        encrypt(Cipher.getInstance("AES/GCM/NoPadding"), new SecretKeySpec(new byte[16], "AES"), new IvParameterSpec(new byte[12]));
        encrypt(Cipher.getInstance("AES/CBC/PKCS7Padding", "BC"), new SecretKeySpec(new byte[16], "AES/CBC/PKCS7Padding"), new IvParameterSpec(new byte[16]));
        for (String scheme : new String[] {"PBEWITHSHA256AND256BITAES-CBC-BC", "PBEWithSHAAnd128BitAES-CBC-BC", "PBEWITHMD5AND128BITAES-CBC-OPENSSL"}) {
            Key key = SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec("secret".toCharArray()));
            encrypt(Cipher.getInstance(scheme), key, new PBEParameterSpec(new byte[8], 20));
        }
        print(MessageDigest.getInstance("SHA-256", "BC").digest());

        // What is encrypted with no parameters is read back with Android's spelt out.
        KeyPair pair = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        Cipher oaep = Cipher.getInstance("RSA/ECB/OAEPWithSHA-256AndMGF1Padding");
        oaep.init(Cipher.ENCRYPT_MODE, pair.getPublic());
        byte[] sealed = oaep.doFinal(new byte[] {42});
        oaep.init(Cipher.DECRYPT_MODE, pair.getPrivate(), new OAEPParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, PSource.PSpecified.DEFAULT));
        print(oaep.doFinal(sealed));
    }

    static void encrypt(Cipher cipher, Key key, AlgorithmParameterSpec parameters) throws Exception {
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        print(cipher.doFinal("a red hat".getBytes("UTF-8")));
    }

    static void print(byte[] bytes) {
        System.out.println(new BigInteger(1, bytes).toString(16));
    }
}
