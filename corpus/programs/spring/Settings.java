package app;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Only a scan of the package finds this class. */
@Configuration
class Settings {
    @Bean
    List<String> names() {
        return Stream.of("a", "b").collect(ImmutableList.toImmutableList());
    }
}
