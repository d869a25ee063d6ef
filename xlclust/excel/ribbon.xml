<customUI xmlns="http://schemas.microsoft.com/office/2006/01/customui">
  <ribbon>
    <tabs>
      <tab id="xlclustTab" label="xlclust">
        <group id="xlclustCluster" label="Cluster">
          <button id="xlclustDemand" label="Cluster Demand" size="large" imageMso="ChartTypeLineInsertGallery"
                  onAction="XlclustClicked" tag="demand" screentip="Group sales histories that behave alike"
                  supertip="Click in your sales data, or select it. The report's sheets are added to this workbook. Your data is not changed."/>
          <button id="xlclustTable" label="Cluster Table" size="large" imageMso="ChartTypeXYScatterInsertGallery"
                  onAction="XlclustClicked" tag="table" screentip="K-means on any table"
                  supertip="Click in a table of numbers, or select the columns to use. Each row is put in a cluster."/>
          <button id="xlclustUpdate" label="Update" size="large" imageMso="Refresh"
                  onAction="XlclustClicked" tag="update" screentip="This month's data on the saved model"
                  supertip="Click in the new data. The clusters keep their numbers, names and colours, and a Changes sheet lists who moved, arrived and left."/>
          <button id="xlclustOptions" label="Options" size="large" imageMso="ControlProperties"
                  onAction="XlclustClicked" tag="options" screentip="Choose, then cluster"
                  supertip="Click in your data. Shows how it is read, and lets you tick the columns or features and set the number of clusters before the run."/>
        </group>
        <group id="xlclustMore" label="More">
          <button id="xlclustCheck" label="Check Data" size="large" imageMso="DataValidation"
                  onAction="XlclustClicked" tag="check" screentip="See how your data would be read"
                  supertip="Click in your data. Opens a page with what would be read, what would be left out and why, and the setting that changes each decision."/>
          <button id="xlclustSettings" label="Settings" size="large" imageMso="PropertySheet"
                  onAction="XlclustClicked" tag="settings" screentip="Change how it works"
                  supertip="Opens this workbook's Settings sheet: the number of clusters, the features and every other option."/>
          <button id="xlclustSample" label="Open Sample" size="large" imageMso="FileOpen"
                  onAction="XlclustClicked" tag="sample" screentip="Try it on simulated sales"
                  supertip="Opens a new workbook with 300 simulated items. Then click Cluster Demand."/>
          <button id="xlclustHelp" label="Help" size="large" imageMso="FunctionsInformationInsertGallery"
                  onAction="XlclustClicked" tag="help" screentip="A short guide"
                  supertip="Opens a guide to the buttons, the formulas and the features."/>
        </group>
      </tab>
    </tabs>
  </ribbon>
</customUI>
