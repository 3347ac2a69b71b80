// The JDK's own JNI libraries work: a shape is drawn, and survives a trip through JPEG.
import java.awt.*;
import java.awt.image.BufferedImage;
import java.io.*;
import javax.imageio.ImageIO;

public class Main {
    public static void main(String[] args) throws Exception {
        BufferedImage image = new BufferedImage(16, 8, BufferedImage.TYPE_BYTE_GRAY);
        Graphics2D graphics = image.createGraphics();
        graphics.fillPolygon(new int[] {0, 16, 0}, new int[] {0, 0, 8}, 3);
        ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
        ImageIO.write(image, "jpeg", jpeg);
        image = ImageIO.read(new ByteArrayInputStream(jpeg.toByteArray()));
        for (int y = 0; y < 8; y++) {
            for (int x = 0; x < 16; x++) System.out.print(image.getRaster().getSample(x, y, 0) > 127 ? '#' : '.');
            System.out.println();
        }
    }
}
