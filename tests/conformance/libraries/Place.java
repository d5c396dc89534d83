import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.cloud.stream.binder.PartitionHandler;
import org.springframework.cloud.stream.binder.ProducerProperties;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.messaging.support.GenericMessage;

/** Usage: Place spring-cloud-stream|azure-event-hubs PARTITIONS. */
public class Place {
  interface Partitioner {
    Object place(String key) throws Exception;
  }

  static Partitioner spring(int count) {
    ProducerProperties properties = new ProducerProperties();
    properties.setPartitionCount(count);
    properties.setPartitionKeyExpression(new SpelExpressionParser().parseExpression("payload"));
    var handler = new PartitionHandler(new StandardEvaluationContext(), properties, new DefaultListableBeanFactory());
    return key -> handler.determinePartition(new GenericMessage<>(key));
  }

  /** The buffered producer's copy of the service's rule. It is not public. */
  static Partitioner eventHubs(int count) throws Exception {
    Class<?> type = Class.forName("com.azure.messaging.eventhubs.PartitionResolver");
    var constructor = type.getDeclaredConstructor();
    var assign = type.getDeclaredMethod("assignForPartitionKey", String.class, String[].class);
    constructor.setAccessible(true);
    assign.setAccessible(true);
    Object resolver = constructor.newInstance();
    String[] partitions = IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    return key -> assign.invoke(resolver, key, partitions);
  }

  public static void main(String[] arguments) throws Exception {
    int count = Integer.parseInt(arguments[1]);
    Partitioner partitioner = arguments[0].equals("azure-event-hubs") ? eventHubs(count) : spring(count);
    for (String hex : new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().toList()) {
      System.out.println(partitioner.place(new String(HexFormat.of().parseHex(hex), UTF_8)));
    }
  }
}
